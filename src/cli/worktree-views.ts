import { homedir } from "node:os";
import { join, relative } from "node:path";
import type {
  Finding,
  Task,
  Verdict,
  VerificationState,
  Worktree,
  WorktreeManager,
  WorktreeState,
} from "../core/manager";
import { printable, shellWord, shorten } from "../core/shared";
import { isInside, samePath } from "../core/system";
import { ago, fields, paint, table, type Cell, type Style } from "./format";
import { pullRequestWords } from "./pull-request-view";

type Tasks = ReadonlyMap<number | null, Task>;

const MAX_LISTED = 10;

export function renderWorktrees(
  worktrees: readonly WorktreeState[],
  tasks: Tasks,
  currentPath: string | null,
): string {
  if (worktrees.length === 0) return "No worktrees. Make one: wtask create NAME";
  return table(
    ["", "NAME", "STATE", "CHANGES", "PULL REQUEST", "TASK", "BRANCH", "IN USE BY", "PATH"],
    worktrees.map((worktree) => [
      worktree.status !== "removed" && samePath(worktree.path, currentPath ?? "") ? "*" : "",
      { text: worktree.name, style: worktree.status === "removed" ? "dim" : "bold" },
      stateOf(worktree),
      changesOf(worktree),
      worktree.changes === undefined ? "" : pullRequestWords(worktree),
      shorten(taskOf(worktree, tasks), 36),
      branchOf(worktree),
      shorten(usersOf(worktree), worktree.servers.some(({ url }) => url) ? 60 : 30),
      { text: worktree.status === "removed" ? "" : fromHome(worktree.path), style: "dim" },
    ]),
    { drop: ["PATH", "BRANCH", "TASK"], shrink: "TASK" },
  );
}

export function renderStatus(worktree: WorktreeState, tasks: Tasks): string {
  const { agent, base, closeout, setup, last_command_preview: command } = worktree;
  return fields({
    name: { text: worktree.name, style: "bold" },
    state: stateOf(worktree),
    "locked for": worktree.lock_reason,
    reason: worktree.status === "active" ? null : closeout?.reason,
    task: taskOf(worktree, tasks),
    path: worktree.path,
    branch: branchOf(worktree),
    base: base && `${base.ref} at ${base.commit.slice(0, 8)}`,
    target: worktree.target,
    "not merged": failureOf(worktree)?.message.replaceAll("\n", " "),
    changes: changesOf(worktree),
    "pull request": [pullRequestWords(worktree), worktree.pr?.url].filter(Boolean).join(" "),
    "host's error": worktree.pr_unknown,
    "in use by": usersOf(worktree),
    agent: agent && `${agent.name} ${agent.state} (${ago(agent.since)})`,
    "queued messages": countOf(worktree.messages.queued),
    "unanswered messages": countOf(worktree.messages.unanswered),
    "unsent comments": countOf(worktree.comments.length),
    setup: setup && [setup.state, setup.step].filter(Boolean).join(": "),
    packages:
      worktree.packages === "outdated"
        ? `outdated; to install them: wtask setup ${shellWord(worktree.name)} --packages`
        : null,
    created: ago(worktree.created_at),
    entered: ago(worktree.last_entered_at),
    "last command": command && `${command} (${ago(worktree.last_command_at)})`,
    removed: worktree.status === "removed" ? ago(worktree.removed_at) : null,
  });
}

export function renderVerdict({ blocks, at_risk, noted, integrated }: Verdict): string {
  const safe = blocks.length + at_risk.length === 0;
  return [
    ...section("It cannot be removed now:", "red", blocks),
    ...section("Removing it needs --discard:", "yellow", at_risk),
    ...(safe ? [paint("green", "Removing it puts no work at risk.")] : []),
    ...(integrated ? ["Its commits are merged."] : []),
    ...section("Also:", "dim", noted),
  ].join("\n");
}

function section(title: string, style: Style, findings: readonly Finding[]): string[] {
  const lines = findings.flatMap(({ message, paths, items }) => {
    const all = [...paths, ...items];
    const shown = all.slice(0, MAX_LISTED);
    if (all.length > MAX_LISTED) shown.push(`and ${all.length - MAX_LISTED} more; see --json`);
    return [`  ${message}`, ...shown.map((line) => `      ${line}`)].map(printable);
  });
  return lines.length > 0 ? [paint(style, title), ...lines] : [];
}

/** Empty if the ledger cannot be read: what git knows is shown all the same. */
export function tasksById(manager: WorktreeManager): Tasks {
  if (manager.ledgerProblem()) return new Map();
  return new Map(manager.tasks.list().map((task) => [task.id, task]));
}

function stateOf(worktree: WorktreeState): Cell {
  const { parents, health, status, busy_with, paused, setup, agent } = worktree;
  const words = [
    worktree.main ? "main checkout" : status,
    status !== "removed" && parents.length > 0 && `on ${parents.join(" and ")}`,
    health !== "ok" && health,
    busy_with && `${busy_with === "integrate" ? "merge" : busy_with} under way`,
    paused && `${paused} unfinished`,
    ...progressOf(worktree),
    setup && setup.state !== "done" && status !== "removed" && `setup ${setup.state}`,
    worktree.packages === "outdated" && "packages outdated",
    ...worktree.servers.map(({ name, state }) => state === "failed" && `${name} failed`),
    agent?.state === "waiting" && "agent waiting",
    worktree.needs_user && status !== "removed" && "needs you",
    worktree.locked && "locked",
    worktree.foreign && "foreign",
    worktree.ephemeral && "temporary",
  ];
  const usual = status === "active" ? undefined : "dim";
  const style = health !== "ok" ? "red" : paused ? "yellow" : usual;
  return { text: words.filter(Boolean).join(", "), style };
}

/** The same words as in the editor's rows. */
function progressOf(worktree: WorktreeState): (string | false | undefined)[] {
  const { merged, verified, conflicts = [], conflicts_unknown } = worktree;
  const verifications: Partial<Record<VerificationState, string>> = {
    passed: "verified",
    failed: "verify failed",
    stale: "changed since verify",
  };
  return [
    merged?.state === "integrated" && "merged",
    !!failureOf(worktree) && "not merged",
    ...conflicts.map((collision) => `conflicts with ${collision.with}`),
    !!conflicts_unknown && "conflicts unknown",
    verified && verifications[verified],
  ];
}

function failureOf({ integration_failure, status }: Worktree): Worktree["integration_failure"] {
  return status === "removed" ? null : integration_failure;
}

function changesOf({ changes, unresolved, status }: WorktreeState): Cell {
  if (changes === undefined || status === "removed") return "";
  if (changes === null) return { text: "unknown", style: "red" };
  const { files, ahead, behind } = changes;
  const words = [
    files === 0 ? "clean" : `${files} ${files === 1 ? "file" : "files"}`,
    unresolved && `(${unresolved} in conflict)`,
    ahead > 0 && `↑${ahead}`,
    behind > 0 && `↓${behind}`,
  ];
  return { text: words.filter(Boolean).join(" "), style: files > 0 ? "yellow" : undefined };
}

function taskOf({ task_id, attempt_of }: Worktree, tasks: Tasks): string {
  if (task_id === null && attempt_of !== null) return `attempt at #${attempt_of}`;
  return task_id === null ? "" : `#${task_id} ${tasks.get(task_id)?.subject ?? ""}`;
}

function branchOf({ branch, head }: Worktree): string {
  return branch ?? (head ? `detached at ${head.slice(0, 8)}` : "");
}

function usersOf({ used_by, servers }: Worktree): string {
  const others = used_by.filter(({ kind }) => kind !== "server").map(({ label }) => label);
  const serving = servers.flatMap(({ name, state, url }) =>
    url || state === "starting" ? `${name} ${url ?? state}` : [],
  );
  return [...serving, ...others].join(", ");
}

function fromHome(path: string): string {
  return isInside(homedir(), path) ? join("~", relative(homedir(), path)) : path;
}

function countOf(count: number): string | null {
  return count > 0 ? String(count) : null;
}
