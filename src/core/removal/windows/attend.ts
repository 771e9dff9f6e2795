import { watch } from "node:fs";
import { join } from "node:path";
import { readGitLink } from "../../git";
import type { Repository } from "../../repository";
import { toWtaskError } from "../../shared";
import { takeLease } from "../../store";
import { listIfPresent } from "../../system";
import {
  openMailbox,
  receive,
  requestSchema,
  send,
  type WindowAnswer,
  type WindowRequest,
} from "./messages";
import { putAside } from "./unsaved-copies";
import { leaveUnsaved, recordUnsaved, type UnsavedEditor } from "./unsaved-record";

/** What a window does for a removal, in its own or in another process. */
export interface AttendingWindow {
  /** Completes "In use by …". */
  label: string;
  /** The folder or workspace file that it shows. */
  place: string;
  unsavedEditors(): UnsavedEditor[];
  /** The process ids of its terminals' shells. */
  shells(): Promise<number[]>;
  /** Closes all that could write into the worktree again. Unsaved text has been put aside. */
  vacate(): Promise<void>;
  /** It has answered and holds the worktree no longer, so it may now close or reload. */
  onVacated(): void;
}

export interface WindowAttendance {
  /** Records its unsaved editors, for a removal or a move after the window has closed. */
  noteUnsaved(editors?: UnsavedEditor[]): void;
  dispose(): void;
}

/** Holds a window's lease on the worktree at `path`, and answers whoever wants to remove it. */
export function attend(repo: Repository, path: string, window: AttendingWindow): WindowAttendance {
  const mailbox = openMailbox(repo);
  const warn = (error: unknown): void => repo.warn(toWtaskError(error).message);
  // Watching comes first: the lease is what invites questions.
  const watcher = watch(mailbox, { persistent: false }).on("error", warn);
  const held = takeLease(repo.store, { path, kind: "window", label: window.label });
  let gitDir = readGitLink(path);
  let noted: string | undefined;
  let attending = true;
  const dispose = (): void => {
    attending = false;
    watcher.close();
    held.release();
  };
  const noteUnsaved = (editors = window.unsavedEditors()): void => {
    const state = JSON.stringify(editors);
    if (!attending || state === noted) return;
    gitDir = readGitLink(path) ?? gitDir;
    if (gitDir) recordUnsaved(gitDir, { top: path, place: window.place }, editors);
    noted = state;
  };
  const secure = async (editors: UnsavedEditor[]): Promise<void> => {
    const linked = readGitLink(path);
    // A copy would bring a deleted folder back.
    if (!linked) leaveUnsaved(gitDir ?? join(path, ".git"), editors);
    else for (const editor of editors) await putAside(repo, { path, gitDir: linked }, editor);
  };

  const handle = async (file: string): Promise<void> => {
    const request = receive(file, requestSchema);
    if (!request) return;
    const { answer, vacated } = await respond(window, request, secure);
    if (vacated) noteUnsaved([]);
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
  return { noteUnsaved, dispose };
}

async function respond(
  window: AttendingWindow,
  request: WindowRequest,
  secure: (editors: UnsavedEditor[]) => Promise<void>,
): Promise<{ answer: WindowAnswer; vacated: boolean }> {
  const shells = await window.shells();
  const editors = window.unsavedEditors();
  const answer = { unsaved: editors.map(({ path }) => path), shells };
  if (request.type === "report" || answer.unsaved.some((it) => !request.approved.includes(it))) {
    return { answer, vacated: false };
  }
  try {
    await secure(editors);
    await window.vacate();
    return { answer, vacated: true };
  } catch (error) {
    return { answer: { ...answer, error: toWtaskError(error).message }, vacated: false };
  }
}
