import { recoverCreation } from "../creation";
import { recoverIntegration, recoverUpdate } from "../integration";
import {
  folderOf,
  isReplaced,
  surveyWorktrees,
  type Diagnosis,
  type WorktreeFacts,
} from "../model";
import { recoverMove } from "../move";
import { discardCommand, recoverRemoval } from "../removal";
import type { Repository } from "../repository";
import { operationKind, shellWord, t, type OperationKind } from "../shared";
import { liveLeases } from "../store";
import { livenessOf, samePath } from "../system";
import { inheritOperation } from "./inherited-operation";
import { isDisconnected, repair } from "./repair";

interface Operation {
  recover: (repo: Repository, facts: WorktreeFacts) => Promise<unknown>;
  explain: (name: string) => string;
}

const OPERATIONS: Record<OperationKind, Operation | undefined> = {
  other: undefined,
  create: {
    recover: recoverCreation,
    explain: (name) => t('Creating "{0}" was interrupted.', name),
  },
  remove: {
    recover: recoverRemoval,
    explain: (name) => t('Removing "{0}" was interrupted.', name),
  },
  restore: {
    recover: recoverRemoval,
    explain: (name) => t('Restoring "{0}" was interrupted.', name),
  },
  move: {
    recover: recoverMove,
    explain: (name) => t('Moving or renaming "{0}" was interrupted.', name),
  },
  integrate: {
    recover: recoverIntegration,
    explain: (name) => t('Merging "{0}" was interrupted.', name),
  },
  update: {
    recover: recoverUpdate,
    explain: (name) => t('Updating "{0}" was interrupted.', name),
  },
};

export async function checkOperations(repo: Repository): Promise<Diagnosis[]> {
  return (await surveyWorktrees(repo))
    .filter(({ health }) => health === "partial")
    .map((facts) => {
      const { name, record } = facts;
      if (!record.operation) {
        const message = t('Git did not finish checking out "{0}", and left it locked.', name);
        const hint = `If git is no longer running: wtask unlock ${shellWord(name)}, then wtask remove ${shellWord(name)}`;
        return about(facts, { code: "checkout_interrupted", message, hint });
      }
      const operation = OPERATIONS[operationKind(record.operation.kind)];
      return about(facts, {
        code: "operation_interrupted",
        message: operation?.explain(name) ?? t('An operation on "{0}" was interrupted.', name),
        fix: operation && (() => recover(repo, facts, operation)),
      });
    });
}

async function recover(repo: Repository, facts: WorktreeFacts, how: Operation): Promise<void> {
  const own = await inheritOperation(repo, facts);
  if (own) await how.recover(repo, own);
}

export async function checkWorktrees(repo: Repository): Promise<Diagnosis[]> {
  const all = await surveyWorktrees(repo);
  const leases = liveLeases(repo.store);
  return all.flatMap((facts) => {
    const { name, path, head, branch, record } = facts;
    const findings = isDisconnected(facts) ? [explainDisconnection(repo, all, facts)] : [];
    const holders = leases.filter((it) => samePath(it.path, path)).map(({ holder }) => holder);
    const unchecked = [record.operation?.holder, ...(facts.gitDir ? holders : [])].find(
      (holder) => holder && livenessOf(holder) === "unknown",
    );
    if (unchecked) {
      const { pid, host } = unchecked;
      findings.push({
        code: "lease_unchecked",
        message: t(
          '"{0}" is in use by process {1} on {2}, which cannot be checked from here.',
          name,
          pid,
          host,
        ),
        hint: `If it has ended: wtask lease break ${shellWord(name)}`,
      });
    }
    if (facts.health === "ok" && facts.gitDir && !head && record.head && branch === record.branch) {
      findings.push({
        code: "branch_gone",
        message: t('The branch of "{0}" was deleted. It was last seen at {1}.', name, record.head),
        hint: `git branch ${shellWord(String(branch))} ${record.head}`,
      });
    }
    return findings.map((finding) => about(facts, finding));
  });
}

function explainDisconnection(
  repo: Repository,
  all: WorktreeFacts[],
  facts: WorktreeFacts,
): Diagnosis {
  const { name, path, gitDir, health } = facts;
  const folder = folderOf(repo, all, facts);
  if (folder) {
    const fix = (): Promise<unknown> => repair(repo, folder);
    if (!samePath(folder, path)) {
      return { code: "folder_moved", message: t('"{0}" was moved to {1}.', name, folder), fix };
    }
    const message = gitDir
      ? t('"{0}" has lost its link to the repository.', name)
      : t('Git has forgotten "{0}", but its files are still in {1}.', name, path);
    return { code: "link_lost", message, fix };
  }
  const unlock = facts.lock === null ? "" : `wtask unlock ${shellWord(name)}, then `;
  const hint = `If it was moved: wtask repair NEW-PATH. If it is gone for good: ${unlock}${discardCommand(facts.record)}`;
  if (health === "missing") {
    const message = isReplaced(all, facts)
      ? t('"{0}" was removed with git, and another worktree is now at {1}.', name, path)
      : t('The folder of "{0}" is missing: {1}', name, path);
    return { code: "folder_missing", message, hint };
  }
  const message = t('The folder of "{0}" is empty, or holds something else: {1}', name, path);
  return { code: "folder_replaced", message, hint };
}

function about({ name, path }: WorktreeFacts, finding: Diagnosis): Diagnosis {
  return { worktree: name, path, ...finding };
}
