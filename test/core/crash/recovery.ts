import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { openManager } from "../../support/manager";
import { git } from "../../support/sandbox";

/** Runs `doctor --fix`, asserts that the repository is sound, and returns its manager. */
export async function recover(main: string) {
  const { manager } = await openManager(main);
  assert.deepEqual((await manager.upkeep.doctor({ fix: true })).problems, []);
  const worktrees = await manager.worktrees.list({ removed: true });
  const unsound = worktrees.filter((it) => it.health !== "ok" || it.foreign || it.busy_with);
  assert.deepEqual(unsound, []);

  const gitFiles = readdirSync(join(main, ".git"), { recursive: true, encoding: "utf8" });
  assert.deepEqual(
    gitFiles.filter((name) =>
      /^(?!wtask).*\.lock$|\.tmp$|tmp-renamed-log|packed-refs\.new|locked$/.test(name),
    ),
    [],
  );
  await manager.tasks.add({ subject: "Our own lock is free" });
  git(main, "fsck", "--connectivity-only");
  return manager;
}
