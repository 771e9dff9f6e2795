import { mkdirSync, watch, writeFileSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import type { Repository } from "../../repository";
import { toWtaskError } from "../../shared/errors";
import { exists, listIfPresent } from "../../shared/files";
import { takeLease } from "../../store/leases";
import { firstFreeName } from "../../worktrees/names";
import { openMailbox, receive, requestSchema, send } from "./messages";
import type { WindowAnswer, WindowRequest } from "./messages";

export interface UnsavedEditor {
  /** From the worktree's top, with forward slashes. An untitled editor has its title. */
  path: string;
  /** Null for an editor that is not text: the window saves that one itself when it leaves. */
  text: string | null;
}

/** What a window does for a removal, in its own or in another process. */
export interface AttendingWindow {
  /** Completes "In use by …". */
  label: string;
  unsavedEditors(): UnsavedEditor[];
  /** The process ids of its terminals' shells. */
  shells(): Promise<number[]>;
  /** Closes all that could write into the worktree again. Unsaved text has been put aside. */
  vacate(): Promise<void>;
  /** It has answered and holds the worktree no longer, so it may now close or reload. */
  onVacated(): void;
}

export interface WindowAttendance {
  dispose(): void;
}

/** Holds a window's lease on the worktree at `path`, and answers whoever wants to remove it. */
export function attend(repo: Repository, path: string, window: AttendingWindow): WindowAttendance {
  const mailbox = openMailbox(repo);
  const warn = (error: unknown): void => repo.warn(toWtaskError(error).message);
  // Watching comes first: the lease is what invites questions.
  const watcher = watch(mailbox, { persistent: false }).on("error", warn);
  const held = takeLease(repo.store, { path, kind: "window", label: window.label });
  const dispose = (): void => {
    watcher.close();
    held.release();
  };

  const handle = async (file: string): Promise<void> => {
    const request = receive(file, requestSchema);
    if (!request) return;
    const { answer, vacated } = await respond(path, window, request);
    send(file.replace(/ask$/, "answer"), answer);
    if (!vacated) return;
    dispose();
    window.onVacated();
  };
  watcher.on("change", () => {
    for (const name of listIfPresent(mailbox)) {
      const mine = name.startsWith(`${held.lease.id}.`) && name.endsWith(".ask");
      if (mine) handle(join(mailbox, name)).catch(warn);
    }
  });
  return { dispose };
}

async function respond(
  top: string,
  window: AttendingWindow,
  request: WindowRequest,
): Promise<{ answer: WindowAnswer; vacated: boolean }> {
  const shells = await window.shells();
  const editors = window.unsavedEditors();
  const answer = { unsaved: editors.map(({ path }) => path), shells };
  if (request.type === "report" || answer.unsaved.some((it) => !request.approved.includes(it))) {
    return { answer, vacated: false };
  }
  try {
    for (const { path, text } of editors) if (text !== null) putAside(join(top, path), text);
    await window.vacate();
    return { answer, vacated: true };
  } catch (error) {
    return { answer: { ...answer, error: toWtaskError(error).message }, vacated: false };
  }
}

/** `a.ts` becomes `a.unsaved.ts`, so that both versions go to the trash and come back. */
function putAside(file: string, text: string): void {
  const { dir, name, ext } = parse(file);
  const copyAs = (mark: string): string => join(dir, `${name}.${mark}${ext}`);
  const copy = copyAs(firstFreeName("unsaved", (mark) => exists(copyAs(mark))));
  mkdirSync(dirname(copy), { recursive: true });
  writeFileSync(copy, text, { flag: "wx", mode: 0o600 });
}
