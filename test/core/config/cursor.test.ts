import assert from "node:assert/strict";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { makeProject } from "../../support/manager";
import { itOnUnix, read, write } from "../../support/sandbox";

async function withCursor(entries: string[] | string) {
  const { main, manager } = await makeProject({
    ".cursor/worktrees.json": JSON.stringify({ _comment: "Ours", "setup-worktree": entries }),
    "web/a": "",
    "api/activate": "export TOOL=mine",
  });
  const create = async () => {
    await manager.setup.approve(manager.setup.pendingApproval());
    return manager.workflows.createAndSetUp({ name: "a" });
  };
  return { main, create, steps: manager.setup.pendingApproval().settings.setup };
}

describe("Cursor's setup entries", () => {
  it("stay steps of their own after a cd, without comments and blanks", async () => {
    const { steps } = await withCursor([
      ...["# Packages", "cd web", "pnpm install", "", "cd ../api/", "CI=1 uv sync", "cd .."],
      ...["cd web && make", "cd api && make"],
    ]);
    assert.deepEqual(steps, [
      ...["cd web && pnpm install", "cd api && CI=1 uv sync"],
      ...["cd web && make", "cd api && make"],
    ]);
  });

  const SHARED_SHELL = {
    "what source sets": ["cd api", "source ./activate", "cd ..", "echo $TOOL > out"],
    variables: ['A="$(echo "mi")"', "B=ne # it's a comment", 'echo "$A$B" > out'],
    "a folder that they leave later": ["cd web && echo mine > b", "cp b ../out", "cd .."],
    "the top, after a cd for one command": [
      "A=mine",
      "cd web && true",
      "cd api; true",
      "echo $A > out",
    ],
    "a block": ["if [[ -d web ]]; then", "echo mine > out", "else", "false", "fi", "true"],
  };
  for (const [what, entries] of Object.entries(SHARED_SHELL)) {
    itOnUnix(`share ${what}`, async () => {
      const { worktree, error } = await (await withCursor(entries)).create();
      assert.deepEqual([error, read(worktree.path, "out")], [null, "mine\n"]);
    });
  }

  itOnUnix("end at the first failure in a shared shell", async () => {
    const { create } = await withCursor(["export A=1", "false", "true || true", "touch out"]);
    const { worktree, error } = await create();
    assert.deepEqual([error.code, existsSync(join(worktree.path, "out"))], ["setup_failed", false]);
  });

  itOnUnix("can be one command, or a script named from the top", async () => {
    assert.deepEqual((await withCursor("npm install")).steps, ["npm install"]);
    const { main, create } = await withCursor(".cursor/setup.sh");
    write(main, { ".cursor/setup.sh": "#!/bin/sh\necho mine > out" });
    chmodSync(join(main, ".cursor/setup.sh"), 0o755);
    assert.equal(read((await create()).worktree.path, "out"), "mine\n");
  });
});
