import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { normalize } from "node:path";
import type { WorktreeManager } from "../../../../src/core/manager";
import type { Health } from "../../../../src/core/model/facts";
import { WtaskError } from "../../../../src/core/shared/errors";
import { git } from "../../../support/sandbox";
import { node } from "../../integration/scenario";
import { filesOf, pictureOf } from "../picture";

/** What a worktree should be, by the steps so far. */
export interface Tree {
  name: string;
  path: string;
  key: string | null;
  status: "active" | "kept";
  health: Health;
  task: number | null;
  locked: boolean;
  /** The files that the user has committed here, also if they were deleted again. */
  made: string[];
  /** As the user left it. Null once the user has deleted the folder. */
  picture: ReturnType<typeof pictureOf> | null;
}

export interface ExpectedTask {
  id: number;
  status: string;
  owner: string | null;
}

export const FAILS_VERIFY = "broken.txt";

/** Only main has them, not the branch `side`. */
export const SETTINGS = {
  setup: [
    node(
      "fs.mkdirSync('node_modules/lib', { recursive: true }); for (const name of ['a', 'b']) fs.writeFileSync('node_modules/lib/' + name + '.js', 'installed')",
    ),
  ],
  verify: [`git diff --quiet side HEAD -- ${FAILS_VERIFY}`],
};

/** A real repository, and the model that it is compared with after every step. */
export class World {
  live: Tree[] = [];
  trash: Tree[] = [];
  tasks: ExpectedTask[] = [];
  private counter = 0;

  constructor(
    readonly main: string,
    readonly manager: WorktreeManager,
  ) {}

  unique(prefix: string) {
    return `${prefix}${++this.counter}`;
  }

  taskOf({ task }: Tree) {
    return this.tasks.find(({ id }) => id === task);
  }

  /** Runs one of our operations. If it is refused, it must have changed nothing, and gives null. */
  async attempt<T>(operation: () => Promise<T>, allowed?: boolean): Promise<T | null> {
    const refs = git(this.main, "for-each-ref");
    let result: T;
    try {
      result = await operation();
    } catch (error) {
      if (allowed || !(error instanceof WtaskError) || error.kind === "failed") throw error;
      assert.equal(git(this.main, "for-each-ref"), refs);
      return null;
    }
    assert.notEqual(allowed, false, "It should have been refused");
    return result;
  }

  /** Whether the target has each file that was made in the worktree if, and only if, that has it. */
  assertHasWork(target: string, { made, picture }: Tree) {
    const among = (commit: string) =>
      git(this.main, "ls-tree", "--name-only", commit)
        .split("\n")
        .filter((file) => made.includes(file));
    assert.deepEqual(among(target), among(picture.head));
  }

  async check() {
    for (const target of ["main", "side"])
      assert.equal(git(this.main, "ls-tree", target, FAILS_VERIFY), "");
    const listed = (await this.manager.worktrees.list()).slice(1);
    const row = ({ name, path, status, health, locked }, task) =>
      [name, path, status, health, locked, task].join(" ");
    assert.deepEqual(
      listed.map((it) => row(it, it.task_id)).sort(),
      this.live.map((it) => row(it, it.task)).sort(),
    );

    const registered = git(this.main, "worktree", "list", "--porcelain").match(
      /(?<=^worktree ).*/gm,
    );
    assert.deepEqual(
      registered.slice(1).map(normalize).sort(),
      this.live.map(({ path }) => path).sort(),
    );

    const states = await this.manager.upkeep.integratedStates(listed);
    listed.forEach(({ path, health }, index) => {
      const { state, into } = states[index];
      const tree = this.live.find((it) => it.path === path);
      if (state === "integrated" && health === "ok") this.assertHasWork(into, tree);
    });

    assert.deepEqual(
      this.manager.tasks
        .list()
        .map(({ id, status, owner, worktree }) => ({ id, status, owner, worktree })),
      this.tasks.map((task) => ({
        ...task,
        worktree: this.live.find((tree) => tree.task === task.id)?.name ?? null,
      })),
    );

    for (const { path, health, picture } of this.live) {
      if (health === "ok") assert.deepEqual(pictureOf(path), picture);
      if (health === "broken") assert.deepEqual(filesOf(path), picture.files);
      if (health === "missing") assert.ok(!existsSync(path));
    }
  }
}
