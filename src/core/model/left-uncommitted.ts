import { readStatus } from "../git";
import type { Repository } from "../repository";
import { t, toWtaskError } from "../shared";
import { surveyWorktrees } from "./survey";
import { worktreeOfTask } from "./task";

/** After a task is completed: only commits reach the tasks that wait for it. */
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
      waiting.length > 0 && t("Commit it, or {0} will start without it.", waiting.join(", ")),
    ];
    repo.warn(sentences.filter(Boolean).join(" "));
  } catch (error) {
    repo.warn(
      t('The state of "{0}" could not be read: {1}', record.name, toWtaskError(error).message),
    );
  }
}
