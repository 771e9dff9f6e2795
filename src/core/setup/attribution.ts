import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { isTrue, retryingRaces } from "../git";
import { KEY_FILE } from "../model";
import type { Repository } from "../repository";
import { readTextIfPresent, slashed, writeAtomically } from "../system";

/** Every hook whose mere presence changes nothing. */
const HOOKS = [
  ...["applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit"],
  ...["prepare-commit-msg", "commit-msg", "post-commit", "pre-rebase", "post-checkout"],
  ...["post-merge", "pre-push", "pre-auto-gc", "post-rewrite", "sendemail-validate"],
  ...[
    "reference-transaction",
    "post-index-change",
    "pre-receive",
    "update",
    "post-receive",
    "post-update",
  ],
];

// A hook cannot count on Node or jq. These two read the ledger's JSON in any order or layout:
// its records are the objects at depth 2.
const JSON_TOKEN = String.raw`"([^"\\]|\\.)*"|[{}]|[0-9]+`;
const TASK_OF_KEY = String.raw`
  $0 == "{" { depth++ }
  depth == 2 && last == "\"key\"" && $0 == key { found = 1 }
  depth == 2 && (last == "\"task_id\"" || last == "\"attempt_of\"") && /^[0-9]/ { task = $0 }
  $0 == "}" && depth-- == 2 { if (found) print task; found = 0; task = "" }
  { last = $0 }`;

// The task is looked up for each commit, since a worktree can be bound anew. A message given with
// -m is marked early, because --no-verify skips commit-msg; an edited one late, so that leaving it
// empty still aborts the commit.
const SCRIPT = `#!/bin/sh
# Written by Worktree Tasks: adds the Task trailer, then runs the hook that git would have run.
hook=\${0##*/}
common=\${0%/wtask/hooks/*}
case "$hook:$2" in prepare-commit-msg:message | commit-msg:*)
  own=$(git rev-parse --git-dir)
  if [ ! -d "$own/rebase-merge" ] && [ -n "$(git stripspace --strip-comments <"$1" | head -n 1)" ]; then
    task=$(LC_ALL=C grep -oE '${JSON_TOKEN}' "$common/wtask/ledger.json" |
      LC_ALL=C awk -v key="\\"$(cat "$own/${KEY_FILE}")\\"" '${TASK_OF_KEY}')
    [ -z "$task" ] || git interpret-trailers --in-place --no-divider --if-exists doNothing --trailer "Task: $task" "$1"
  fi
esac
hooks=$(git config --type=path --get-all core.hooksPath | grep -v '/wtask/hooks$' | tail -n 1)
theirs=\${hooks:-$common/hooks}/$hook
[ ! -x "$theirs" ] || exec "$theirs" "$@"
`;

/** Points this one worktree at hooks that add the trailer and then call the user's own. */
export async function enableAttribution(repo: Repository, path: string): Promise<void> {
  const folder = join(repo.store.folder, "hooks");
  await repo.store.locked(async () => {
    mkdirSync(folder, { recursive: true });
    for (const file of HOOKS.map((hook) => join(folder, hook))) {
      if (readTextIfPresent(file) !== SCRIPT)
        writeAtomically(file, SCRIPT, { mode: 0o700, flush: false });
    }
    await retryingRaces(() => allowWorktreeConfig(repo));
  });
  await repo.git.inCheckout(path).run(["config", "--worktree", "core.hooksPath", slashed(folder)]);
}

/** After the repository has moved, git would silently run no hooks at all in this worktree. */
export async function repairAttribution(
  repo: Repository,
  { path, gitDir }: { path: string; gitDir: string },
): Promise<void> {
  if (/\/wtask\/hooks"?$/m.test(readTextIfPresent(join(gitDir, "config.worktree")) ?? "")) {
    await enableAttribution(repo, path);
  }
}

/** With the extension on, two shared settings would reach every worktree; git-worktree(1) moves them. */
async function allowWorktreeConfig({ git, commonDir }: Repository): Promise<void> {
  const shared = ["config", "--file", join(commonDir, "config")];
  const read = (key: string): Promise<string> => git.text([...shared, key], { expect: [0, 1] });
  const [enabled, bare, worktree] = await Promise.all(
    ["extensions.worktreeConfig", "core.bare", "core.worktree"].map(read),
  );
  if (isTrue(enabled)) return;
  const moved = Object.entries({
    "core.bare": isTrue(bare) ? "true" : "",
    "core.worktree": worktree ?? "",
  }).filter(([, value]) => value);
  for (const setting of moved)
    await git.run(["config", "--file", join(commonDir, "config.worktree"), ...setting]);
  await git.run([...shared, "extensions.worktreeConfig", "true"]);
  for (const [key] of moved) await git.run([...shared, "--unset", key]);
}
