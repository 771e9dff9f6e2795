import {
  WorktreeManager,
  type PendingApproval,
  type SetupResult,
  type SetupSuggestion,
  type Worktree,
} from "../core/manager";
import { describePending, hasErrorCode, printable, shellWord, WtaskError } from "../core/shared";
import { Session } from "./session";

export async function offerApproval(session: Session, { setup }: WorktreeManager): Promise<void> {
  const pending = setup.pendingApproval();
  // A removal alone is usually another branch in the main checkout, and a habitual yes would cost the value.
  if (pending?.files.length && (await askApproval(session, pending))) await setup.approve(pending);
}

/** The editor's one question, on a terminal. */
export async function askFirstQuestion(
  session: Session,
  { setup }: WorktreeManager,
  suggestion: SetupSuggestion | null,
): Promise<void> {
  if (!suggestion) return;
  const { question, more } = setup.describeSuggestion(suggestion);
  if (more) session.note(more);
  const yes = await session.confirm(printable(question));
  await setup.answerSuggestion(yes ? suggestion : { include: [], setup: [] });
  if (!yes) session.note("To be asked again, run wtask setup in a worktree.");
}

export async function askApproval(session: Session, pending: PendingApproval): Promise<boolean> {
  if (!session.canPrompt) return false;
  session.note(describePending(pending).join("\n"));
  return session.confirm("Approve this, until it changes?");
}

export function warnOfSkipped(
  session: Session,
  { name }: Worktree,
  skipped: SetupResult["skipped"],
): void {
  const word = shellWord(name);
  if (skipped === "unapproved") {
    session.warn(
      `Setup was skipped, as it is not approved yet. To review and run it: wtask approve && wtask setup ${word}`,
    );
  } else if (skipped === "untrusted") {
    session.warn(
      `A pull request gets no ignored files and no setup until you trust it: wtask setup ${word} --trust`,
    );
  }
}

/** A step that failed leaves a usable worktree, which is reported beside the error. */
export function reportFailedSetup(session: Session, worktree: Worktree, error: WtaskError): void {
  if (!hasErrorCode(error, "setup_failed", "cancelled")) throw error;
  session.note(`The worktree is at ${worktree.path}`);
  session.fail(error, { worktree });
  session.exitCode = 1;
}
