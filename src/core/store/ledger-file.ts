import { renameSync } from "node:fs";
import { join } from "node:path";
import { failed, refused, toWtaskError, type WtaskError } from "../shared/errors";
import { exists, readTextIfPresent, writeAtomically } from "../shared/files";
import { t } from "../shared/text";
import { emptyLedger, LEDGER_VERSION, ledgerSchema, type Ledger } from "./schema";

export interface LedgerReading {
  /** Empty if the file could not be read. */
  ledger: Ledger;
  readable: boolean;
  /** Why it must not be written: it is damaged, or a newer version wrote it. */
  problem: WtaskError | null;
}

/** `ledger.json`, and the copy of its last good content beside it. */
export class LedgerFile {
  readonly path: string;
  private readonly copyPath: string;
  private cached: { text: string; reading: LedgerReading } | undefined;

  constructor(folder: string) {
    this.path = join(folder, "ledger.json");
    this.copyPath = join(folder, "ledger.last-good.json");
  }

  /** The result is shared between callers and must not be changed. */
  read(): LedgerReading {
    let text: string | null;
    try {
      text = readTextIfPresent(this.path) ?? readTextIfPresent(this.copyPath);
    } catch (error) {
      return this.unreadable(toWtaskError(error).message);
    }
    if (text === null) return { ledger: emptyLedger(), readable: true, problem: null };
    if (this.cached?.text !== text) this.cached = { text, reading: this.parse(text) };
    return this.cached.reading;
  }

  /** A reading of the caller's own, to change and write. */
  take(): LedgerReading {
    const reading = this.read();
    this.cached = undefined;
    return reading.problem ? reading : { ...reading, ledger: structuredClone(reading.ledger) };
  }

  write(text: string): void {
    writeAtomically(this.path, text);
    try {
      writeAtomically(this.copyPath, text, { flush: false });
    } catch {
      // The change is stored; an older copy is still a good one.
    }
  }

  /** Moves the damaged file aside, so that the last good copy takes over. Returns where it went. */
  setAside(): string {
    const damaged = exists(this.path) ? this.path : this.copyPath;
    const destination = `${damaged}.damaged-${Date.now()}`;
    renameSync(damaged, destination);
    return destination;
  }

  private parse(text: string): LedgerReading {
    let json: unknown;
    try {
      json = JSON.parse(text);
    } catch (error) {
      return this.unreadable(toWtaskError(error).message);
    }
    const parsed = ledgerSchema.safeParse(json);
    const version = (json as { version?: unknown } | null)?.version;
    if (typeof version === "number" && version > LEDGER_VERSION) {
      const problem = refused(
        "ledger_too_new",
        t(
          "A newer version of Worktree Tasks wrote the ledger {0}. Update to change it.",
          this.path,
        ),
      );
      return { ledger: parsed.data ?? emptyLedger(), readable: parsed.success, problem };
    }
    if (!parsed.success) {
      const place = parsed.error.issues[0]?.path.join(".") ?? "";
      return this.unreadable(t('the value at "{0}" is wrong', place));
    }
    const fault = findContradiction(parsed.data);
    return fault ? this.unreadable(fault) : { ledger: parsed.data, readable: true, problem: null };
  }

  private unreadable(reason: string): LedgerReading {
    const hasCopy = exists(this.path) && exists(this.copyPath);
    const problem = failed(
      "ledger_unreadable",
      t("The ledger {0} cannot be read, and was left as it is: {1}", this.path, reason),
      {
        hint: hasCopy
          ? `To set it aside and go on from the last good copy (${this.copyPath}): wtask doctor --fix`
          : "To set it aside and start anew: wtask doctor --fix",
        details: { last_good_copy: hasCopy ? this.copyPath : null },
      },
    );
    return { ledger: emptyLedger(), readable: false, problem };
  }
}

function findContradiction({ tasks, next_task_id }: Ledger): string | null {
  const seen = new Set<number>();
  for (const { id } of tasks) {
    if (seen.has(id) || id >= next_task_id) return t("the task id {0} is not unique", id);
    seen.add(id);
  }
  return null;
}
