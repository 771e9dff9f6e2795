import { renameSync } from "node:fs";
import { join } from "node:path";
import { failed, refused, t, toWtaskError, type WtaskError } from "../shared";
import { exists, readIfPresent, writeAtomically } from "../system";
import { findContradiction } from "./contradictions";
import { checkChanges, inPieces, keptText } from "./ledger-pieces";
import { emptyLedger, LEDGER_VERSION, ledgerSchema, type Ledger } from "./schema";

export interface LedgerReading {
  /** Empty if the file could not be read. */
  ledger: Ledger;
  readable: boolean;
  /** Why it must not be written: it is damaged, or a newer version wrote it. */
  problem: WtaskError | null;
}

const NO_LEDGER: LedgerReading = { ledger: emptyLedger(), readable: true, problem: null };

/** `ledger.json`, and the copy of its last good content beside it. */
export class LedgerFile {
  readonly path: string;
  private readonly copyPath: string;
  private cached: { bytes: Buffer; reading: LedgerReading } | undefined;

  constructor(folder: string) {
    this.path = join(folder, "ledger.json");
    this.copyPath = join(folder, "ledger.last-good.json");
  }

  /** The result is the same object until the file changes, and must not be changed. */
  read(): LedgerReading {
    let bytes: Buffer | null;
    try {
      bytes = readIfPresent(this.path) ?? readIfPresent(this.copyPath);
    } catch (error) {
      return this.unreadable(toWtaskError(error).message);
    }
    if (bytes === null) return NO_LEDGER;
    if (!this.cached?.bytes.equals(bytes)) this.cached = { bytes, reading: this.parse(bytes) };
    return this.cached.reading;
  }

  /** A copy to change under the lock. `save` says whether there was a change to store. */
  draft(): { ledger: Ledger; save(mainCheckout: string | null): boolean } {
    const reading = this.read();
    if (reading.problem) throw reading.problem;
    let before = inPieces(reading.ledger, keptText);
    const ledger = JSON.parse(before.text) as Ledger;
    return {
      ledger,
      save: (mainCheckout) => {
        let next = inPieces(ledger);
        if (next.text === before.text) return false;
        if (mainCheckout !== null && mainCheckout !== ledger.main_checkout)
          next = inPieces(Object.assign(ledger, { main_checkout: mainCheckout }));
        const checked = checkChanges(before, next);
        this.write(`${next.text}\n`, checked);
        before = { ...next, ledger: checked ?? this.read().ledger };
        return true;
      },
    };
  }

  /** Never stores what could not be read again. `checked` is what the text is known to be read as. */
  write(text: string, checked: Ledger | null = null): void {
    const bytes = Buffer.from(text);
    const reading = checked
      ? { ledger: checked, readable: true, problem: null }
      : this.parse(bytes);
    if (reading.problem) {
      const reason = String(reading.problem.details.reason);
      throw failed("unexpected", t("The change was not saved. {0}", reason));
    }
    writeAtomically(this.path, bytes);
    this.cached = { bytes, reading };
    try {
      writeAtomically(this.copyPath, bytes, { flush: false });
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

  private parse(bytes: Buffer): LedgerReading {
    let json: unknown;
    try {
      json = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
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
      const place = parsed.error.issues[0]?.path.join(".");
      if (!place) return this.unreadable(t("The file is not a JSON object."));
      return this.unreadable(t('The value at "{0}" is wrong.', place));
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
        details: { reason, last_good_copy: hasCopy ? this.copyPath : null },
      },
    );
    return { ledger: emptyLedger(), readable: false, problem };
  }
}
