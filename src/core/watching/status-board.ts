import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { StatusEntry } from "../git";
import type { Repository } from "../repository";
import { t, toWtaskError, type WtaskError } from "../shared";
import { isInside, samePath, slashed } from "../system";
import { CheckoutWatch } from "./checkout-watch";
import { cannotWatch } from "./watch-error";

/** One save is several events. */
const SETTLE_MS = 10;
const MAX_READERS = Math.min(availableParallelism(), 4);
const MAX_REST_MS = 2000;

export interface FollowedCheckout {
  path: string;
  gitDir: string | null;
  head: string | null;
}

export interface BoardListeners {
  onChange(): void;
  onFilesChanged(path: string): void;
  /** Something happened that may change a worktree's health or target. */
  onListChanged(): void;
}

interface Slot extends FollowedCheckout {
  watch: CheckoutWatch;
  isCurrent: boolean;
  files: StatusEntry[] | null | undefined;
  watchError: WtaskError | null;
  state: "idle" | "waiting" | "due" | "reading";
  turns: number;
  /** A checkout that changes all the time must not keep a core busy. */
  restsUntil: number;
}

/** Keeps the status of many checkouts current: this window's at once, the others a few at a time. */
export class StatusBoard {
  private slots = new Map<string, Slot>();
  private readers = 0;
  private visible = true;

  constructor(
    private readonly repo: Repository,
    private readonly listeners: BoardListeners,
  ) {}

  filesOf(path: string): StatusEntry[] | null | undefined {
    return this.slots.get(path)?.files;
  }

  watchError(): WtaskError | null {
    return [...this.slots.values()].find((slot) => slot.watchError)?.watchError ?? null;
  }

  /** Follows exactly these, the first ones first. */
  follow(checkouts: readonly FollowedCheckout[]): void {
    const before = this.slots;
    this.slots = new Map();
    for (const { path, gitDir, head } of checkouts) {
      const slot = before.get(path) ?? this.open(path);
      this.slots.set(path, slot);
      if (!before.delete(path) || slot.head !== head) slot.watch.touch("");
      Object.assign(slot, { gitDir, head });
    }
    for (const slot of before.values()) slot.watch.close();
  }

  /** Reads the chosen checkouts again, in full. */
  reread(isChosen: (checkout: FollowedCheckout & Pick<Slot, "files">) => boolean): void {
    for (const slot of this.slots.values()) if (isChosen(slot)) slot.watch.touch("");
  }

  /** For a folder that may have been replaced by another. */
  restart(path: string): void {
    this.slots.get(path)?.watch.reset();
    this.slots.get(path)?.watch.touch("");
  }

  hint(path: string): void {
    const [slot] = [...this.slots.values()]
      .filter((it) => isInside(it.path, path))
      .sort((a, b) => b.path.length - a.path.length);
    slot?.watch.touch(slashed(relative(slot.path, path)));
  }

  setVisible(visible: boolean): void {
    this.visible = visible;
    this.startReaders();
  }

  private open(path: string): Slot {
    const slot: Slot = {
      path,
      gitDir: null,
      head: null,
      watch: new CheckoutWatch(this.repo.git.inCheckout(path), (touched) => {
        if (touched === ".git" || touched === ".wtask.json") this.listeners.onListChanged();
        this.schedule(slot);
      }),
      isCurrent: samePath(path, this.repo.currentPath ?? ""),
      files: undefined,
      watchError: null,
      state: "idle",
      turns: 0,
      restsUntil: 0,
    };
    return slot;
  }

  private schedule(slot: Slot): void {
    if (slot.state !== "idle") return;
    slot.state = "waiting";
    const becomeDue = (): void => {
      slot.state = "due";
      this.startReaders();
    };
    setTimeout(becomeDue, Math.max(SETTLE_MS, slot.restsUntil - performance.now())).unref();
  }

  private startReaders(): void {
    const due = [...this.slots.values()].filter(({ state }) => state === "due");
    // Whatever shows no state yet goes first; then whatever has waited longest.
    for (const slot of due.sort((a, b) => a.restsUntil - b.restsUntil)) {
      if (slot.isCurrent || (this.visible && this.readers < MAX_READERS)) void this.read(slot);
      else if (!this.visible) this.publish(slot, undefined);
    }
  }

  private async read(slot: Slot): Promise<void> {
    slot.state = "reading";
    this.readers++;
    let spent = 0;
    try {
      if (slot.turns === 1 && slot.files && !slot.isCurrent) await this.extendWatches(slot);
      const started = performance.now();
      const { files, onlyIgnored } = await slot.watch.read();
      spent = performance.now() - started;
      const wasKnown = slot.files !== undefined;
      if (!slot.watchError) this.publish(slot, files);
      if (wasKnown && !onlyIgnored && this.isOpen(slot)) this.listeners.onFilesChanged(slot.path);
      // Every row gets a state before any time goes into the watches of other windows' checkouts.
      if (slot.turns === 0 && !slot.isCurrent) slot.watch.touch("");
      else await this.extendWatches(slot);
      this.publish(slot, slot.watchError ? null : files);
    } catch (error) {
      this.fail(slot, toWtaskError(error));
    }
    this.readers--;
    slot.turns++;
    slot.restsUntil = performance.now() + Math.min(spent * (slot.isCurrent ? 1 : 4), MAX_REST_MS);
    slot.state = "idle";
    if (slot.watch.isOutOfDate) this.schedule(slot);
    this.startReaders();
  }

  private async extendWatches(slot: Slot): Promise<void> {
    slot.watchError = await slot.watch.extend().then(() => null, cannotWatch(slot.path));
    if (slot.watchError) slot.watch.reset();
  }

  private fail(slot: Slot, error: WtaskError): void {
    if (!this.isOpen(slot)) return;
    slot.watch.forgetStatus();
    if (slot.files !== null) {
      // A worktree that was just removed or moved is no fault.
      if (existsSync(slot.path))
        this.repo.warn(t('The state of "{0}" could not be read: {1}', slot.path, error.message));
      this.listeners.onListChanged();
    }
    this.publish(slot, null);
  }

  private publish(slot: Slot, files: Slot["files"]): void {
    if (!this.isOpen(slot) || isDeepStrictEqual(slot.files, files)) return;
    slot.files = files;
    this.listeners.onChange();
  }

  private isOpen(slot: Slot): boolean {
    return this.slots.get(slot.path) === slot;
  }
}
