import { readStatus } from "../git";
import type { Repository } from "../repository";
import { t, toWtaskError } from "../shared";
import { surveyWorktrees } from "./survey";
import { findTask, worktreeOfTask } from "./task";

/** Before a task takes its blockers' work, which leaves this out. */
export async function warnOfUncommittedBlockers(
  repo: Repository,
  ids: readonly number[],
): Promise<void> {
  const ledger = repo.store.ledger();
  const completed = ids.filter((id) => findTask(ledger, id).status === "completed");
  await Promise.all(completed.map((id) => warnOfUncommitted(repo, id)));
}

/** For a completed task: only commits reach the tasks that wait for it. */
export async function warnOfUncommitted(repo: Repository, id: number): Promise<void> {
  const ledger = repo.store.ledger();
  const record = worktreeOfTask(ledger, id);
  if (!record) return;
  try {
    const facts = (await surveyWorktrees(repo, ledger)).find((it) => it.record.key === record.key);
    if (facts?.health !== "ok") throw new Error(facts?.health ?? "missing");
    const files = await readStatus(repo.git.inCheckout(facts.path), { unreadable: true });
    if (files.length === 0) return;
    const names = files.slice(0, 3).map(({ path }) => path);
    const listed = [...names, ...(files.length > names.length ? ["…"] : [])].join(", ");
    const waiting = ledger.tasks
      .filter(({ status, blocked_by }) => status !== "completed" && blocked_by.includes(id))
      .map((task) => `#${task.id}`);
    const sentences = [
      t('Task #{0} is completed, but "{1}" has uncommitted work: {2}.', id, facts.name, listed),
      waiting.length > 0 && t("Only what is committed reaches {0}.", waiting.join(", ")),
    ];
    repo.warn(sentences.filter(Boolean).join(" "));
  } catch (error) {
    repo.warn(
      t('The state of "{0}" could not be read: {1}', record.name, toWtaskError(error).message),
    );
  }
}
