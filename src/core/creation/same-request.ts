import { contains } from "../git";
import { pullSourceOf, type WorktreeFacts } from "../model";
import type { Repository } from "../repository";
import { refused, shellWord, t } from "../shared";
import type { CreationPlan } from "./creation-plan";
import { isSamePull } from "./pull-request";
import { namesBase } from "./start-point";

/** Refuses unless the worktree that has the name is what this request would make. */
export async function checkSameRequest(
  repo: Repository,
  existing: WorktreeFacts,
  plan: CreationPlan,
): Promise<void> {
  const { record, name, path, head } = existing;
  const { request, start, changes } = plan;
  const taken = (message: string): Error =>
    refused("name_taken", message, {
      hint: `Choose another name, or: wtask enter ${shellWord(name)}`,
      details: { path },
    });
  if (!asksForTheSame(existing, plan)) {
    throw taken(
      t('A worktree "{0}" already exists with another base, branch or task: {1}', name, path),
    );
  }
  if (changes && changes.digest !== record.changes_digest) {
    throw taken(t('"{0}" holds an earlier copy, without what you have changed since.', name));
  }

  // Its new commits are brought in afterwards.
  if (request.fetch && start.pullSource) return;
  const { ref, commit } = start.base;
  const hasMoved = ref === record.base?.ref && commit !== record.base.commit;
  if (!hasMoved || (head && (await contains(repo.git, head, commit)))) return;
  const message = t('"{0}" was made earlier, and lacks the newest commits of {1}.', name, ref);
  // A request can be repeated while its branch moves on, unless it asks for the newest.
  if (request.fetch) throw taken(message);
  repo.warn(message);
}

function asksForTheSame(
  { record, branch }: WorktreeFacts,
  { request, start, sparse }: CreationPlan,
): boolean {
  // A branch may have moved since the first request; an expression must still give the same commit.
  // With blockers merged in, the stored commit is not the one that was named.
  const sameBase =
    start.parentBranch !== undefined || record.stands_on.length > 0
      ? start.base.ref === record.base?.ref
      : start.base.commit === record.base?.commit;
  const source = pullSourceOf(record);
  return (
    !request.newTask &&
    (request.newBranch === undefined || request.newBranch === branch) &&
    (!start.pullSource || (source !== null && isSamePull(source, start.pullSource))) &&
    (request.taskId === undefined ||
      request.taskId === (request.attempt ? record.attempt_of : record.task_id)) &&
    (!namesBase(request) || sameBase) &&
    (start.existingBranch === undefined || start.existingBranch === branch) &&
    (start.pullRequest === undefined || start.pullRequest === record.pull_request?.number) &&
    (!request.withChanges || record.with_changes) &&
    (request.sparse === undefined || sparse.join("\0") === (record.sparse ?? []).join("\0")) &&
    (!request.ephemeral || record.ephemeral)
  );
}
