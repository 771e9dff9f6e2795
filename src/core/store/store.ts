import { join } from "node:path";
import { now, t, toWtaskError } from "../shared";
import { ensureFolder, withLock } from "../system";
import { appendEvents, type EventFields, type LoggedEvent } from "./event-log";
import { LedgerFile } from "./ledger-file";
import type { Ledger } from "./schema";

/** One turn under the repository's lock. If the work throws, whatever was not saved is dropped. */
export interface Transaction {
  /** Freshly read. Change it in place. */
  readonly ledger: Ledger;
  readonly commonDir: string;
  /** Logs the event once the change is saved. */
  emit(event: string, fields?: EventFields): void;
  /** Saves now, to record an intent before acting on it. The end of the work saves by itself. */
  save(): void;
}

/** The private folder in the git common dir. Reading creates nothing. */
export class Store {
  readonly folder: string;
  readonly lockPath: string;
  readonly eventsPath: string;
  readonly ledgerFile: LedgerFile;
  /** Whether this process has changed the ledger. */
  written = false;
  /** The main checkout to record with the next change. */
  mainCheckout: string | null = null;

  constructor(
    private readonly commonDir: string,
    private readonly warn: (message: string) => void,
  ) {
    this.folder = join(commonDir, "wtask");
    this.lockPath = join(this.folder, "lock");
    this.eventsPath = join(this.folder, "events.jsonl");
    this.ledgerFile = new LedgerFile(this.folder);
  }

  /** For reading only. Throws if the ledger cannot be read. */
  ledger(): Ledger {
    const { ledger, readable, problem } = this.ledgerFile.read();
    if (!readable && problem) throw problem;
    return ledger;
  }

  /** Never spans a checkout, a fetch, a user's command or a dialog, and never nests. */
  transact<T>(work: (transaction: Transaction) => T | Promise<T>): Promise<T> {
    return this.locked(async () => {
      const draft = this.ledgerFile.draft();
      const { ledger } = draft;
      const events: LoggedEvent[] = [];
      const save = (): void => {
        if (draft.save(this.mainCheckout)) this.written = true;
        this.append(events.splice(0));
      };
      const emit = (event: string, fields?: EventFields): void => {
        events.push(stamp(event, fields));
      };
      const result = await work({ ledger, commonDir: this.commonDir, emit, save });
      save();
      return result;
    });
  }

  /** The same lock as `transact`, for the other files in this folder. */
  async locked<T>(work: () => T | Promise<T>): Promise<T> {
    ensureFolder(this.folder);
    return withLock(this.lockPath, work);
  }

  /** Logs an event that goes with no change to the ledger. */
  log(event: string, fields?: EventFields): void {
    this.append([stamp(event, fields)]);
  }

  append(events: readonly LoggedEvent[]): void {
    try {
      ensureFolder(this.folder);
      appendEvents(this.eventsPath, events);
    } catch (error) {
      // Nothing is decided from the log, and what it describes has happened.
      this.warn(t("The event log could not be written: {0}", toWtaskError(error).message));
    }
  }
}

function stamp(event: string, fields?: EventFields): LoggedEvent {
  return { event, ts: now(), worktree: null, task_id: null, ...fields };
}
