import { watch, type FSWatcher } from "node:fs";
import { basename, dirname } from "node:path";
import { hasErrorCode } from "../shared";

/** `name` is null when events were lost, so that anything may have changed. */
export type FolderListener = (type: "rename" | "change", name: string | null) => void;

export interface Watch {
  close(): void;
}

/**
 * Linux queues 16,384 events for the whole process, and Node says nothing when more are dropped.
 * The queue is emptied in one turn of the event loop, so a turn this busy may have lost some.
 */
const EVENTS_THAT_MAY_OVERFLOW = 8000;

const listeners = new Map<FSWatcher, FolderListener>();
let eventsThisTurn = 0;

/** Null if there is no such folder. Throws if the system refuses the watch. */
export function watchFolder(
  folder: string,
  listener: FolderListener,
  { recursive = false } = {},
): Watch | null {
  try {
    const watcher = watch(folder, { recursive, persistent: false }, listener);
    watcher.on("change", countEvent).on("error", () => listener("rename", null));
    listeners.set(watcher, listener);
    return {
      close: () => {
        listeners.delete(watcher);
        watcher.close();
      },
    };
  } catch (error) {
    if (hasErrorCode(error, "ENOENT", "ENOTDIR")) return null;
    throw error;
  }
}

/** Tells when `path` comes, goes or is replaced, even if the folders above it do not exist yet. */
export function watchPresence(path: string, onChange: () => void): Watch {
  const parent = dirname(path);
  const listener: FolderListener = (type, name) => {
    // Windows reports every write inside a folder as a change of the folder.
    if (type === "change" && process.platform === "win32") return;
    // An event about the watched folder itself carries that folder's name.
    if (name === null || name === basename(path) || name === basename(parent)) onChange();
  };
  if (parent === path) return { close: () => undefined };
  return watchFolder(parent, listener) ?? watchPresence(parent, onChange);
}

function countEvent(): void {
  if (eventsThisTurn++ > 0) return;
  setImmediate(() => {
    const mayHaveOverflowed = eventsThisTurn >= EVENTS_THAT_MAY_OVERFLOW;
    eventsThisTurn = 0;
    if (mayHaveOverflowed) for (const listener of [...listeners.values()]) listener("rename", null);
  });
}
