import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { commit, git, write } from "../../../support/sandbox";
import { pictureOf } from "../picture";
import { FAILS_VERIFY, type Tree, type World } from "./world";

/** `pick` chooses among the candidates. A step that has none to choose from does nothing. */
export type Step = (world: World, pick: <T>(candidates: readonly T[]) => T) => unknown;

/** A change inside a healthy worktree, after which the model expects it as the user left it. */
function edit(change: (path: string, text: string, tree: Tree) => unknown): Step {
  return (world, pick) => {
    const tree = pick(healthy(world));
    change(tree.path, world.unique("text"), tree);
    tree.picture = pictureOf(tree.path);
  };
}

export function healthy(world: World): Tree[] {
  return world.live.filter(({ health }) => health === "ok");
}

export function commitFile(tree: Tree, text: string) {
  commit(tree.path, { [`${text}.txt`]: text });
  tree.made.push(`${text}.txt`);
  tree.picture = pictureOf(tree.path);
}

/** Commits the deletion of the last file that was made, and of one that fails verification. */
export function takeBack(tree: Tree) {
  for (const file of [...tree.made.slice(-1), FAILS_VERIFY])
    rmSync(join(tree.path, file), { force: true });
  commit(tree.path, {});
  tree.picture = pictureOf(tree.path);
}

/** What people and other tools do, without us. */
export const USER_STEPS: Record<string, Step> = {
  editTracked: edit((path, text) => write(path, { "src/a.txt": text })),
  addUntracked: edit((path, text) => write(path, { [`new folder/${text}.txt`]: text })),
  writeIgnored: edit((path, text) => write(path, { ".env": text })),
  patchPackage: edit((path, text) => write(path, { "node_modules/lib/a.js": text })),
  addToPackages: edit((path, text) => write(path, { [`node_modules/lib/${text}.js`]: text })),
  deleteTracked: edit((path) => rmSync(join(path, "README.md"), { force: true })),
  stageThenEdit: edit((path, text) => {
    write(path, { "staged.txt": `only in the index: ${text}` });
    git(path, "add", "staged.txt");
    write(path, { "staged.txt": text });
  }),
  hideEdit: edit((path, text) => {
    git(path, "update-index", "--assume-unchanged", "src/b.txt");
    write(path, { "src/b.txt": text });
  }),
  commit: edit((_path, text, tree) => commitFile(tree, text)),
  commitDetached: edit((path, text, tree) => {
    git(path, "switch", "--detach");
    commitFile(tree, text);
  }),
  commitBroken: edit((path, text) => commit(path, { [FAILS_VERIFY]: text })),
  takeBack: edit((_path, _text, tree) => takeBack(tree)),

  commitOnMain: (world) => commit(world.main, { [world.unique("main")]: "on main" }),
  switchMain: ({ main }) =>
    git(main, "switch", git(main, "branch", "--show-current") === "main" ? "side" : "main"),
  collectGarbage: ({ main }) => {
    git(main, "reflog", "expire", "--expire=now", "--all");
    git(main, "gc", "--prune=now");
  },
  addForeign: (world) => {
    const name = world.unique("theirs");
    const path = join(dirname(world.main), name);
    git(world.main, "worktree", "add", path);
    const state = { key: null, status: "active", health: "ok", task: null, locked: false } as const;
    world.live.push({ name, path, ...state, made: [], picture: pictureOf(path) });
  },
  moveWithGit: (world, pick) => {
    const tree = pick(healthy(world).filter(({ key, locked }) => key && !locked));
    const path = join(dirname(world.main), world.unique("moved"));
    git(world.main, "worktree", "move", tree.path, path);
    tree.path = path;
  },
  deleteFolder: (world, pick) => {
    const tree = pick(healthy(world));
    rmSync(tree.path, { recursive: true });
    Object.assign(tree, { health: "missing", picture: null });
  },
  deleteLink: (world, pick) => {
    const tree = pick(healthy(world));
    rmSync(join(tree.path, ".git"));
    tree.health = "broken";
  },
};
