import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { commit, git, installHook, read, rejectsWith, write } from "../../support/sandbox";
import { addSubmodules, collectGarbage, diverge, gitStops, makeScene } from "./scenario";
import { stateOf, summarize, treeOf, type Scene } from "./scenario";

interface Case {
  prepare?: (main: string) => unknown;
  arrange: (scene: Scene) => unknown;
  found: string[];
  /** Goes on with the work after the restore. */
  afterwards?: (scene: Scene) => unknown;
  only?: "linux" | "unix";
}

const latin1 = (folder: string, name: string) =>
  Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(name, "latin1")]);

function nestRepository(folder: string) {
  fs.mkdirSync(folder, { recursive: true });
  git(folder, "init");
  commit(folder, { "own.txt": "own\n" });
}

function hiddenBy(flag: string): Case {
  return {
    arrange: ({ path }) => {
      git(path, "update-index", flag, "a.txt", "src/b.txt");
      write(path, { "a.txt": "eno\n" });
    },
    found: ["hidden a.txt"],
  };
}

function paused(command: string, ...args: string[]): Case {
  return {
    arrange: ({ path }) => {
      diverge(path);
      gitStops(path, command, ...args);
      git(path, "branch", "-D", "side");
    },
    found: ["changed a.txt", "operation"],
    afterwards: ({ path }) => {
      write(path, { "a.txt": "resolved\n" });
      git(path, "add", "a.txt");
      git(path, "-c", "core.editor=true", command, "--continue");
      assert.equal(git(path, "branch", "--show-current"), "wt/fix");
    },
  };
}

function inSubmodule(arrange: Case["arrange"], ...found: string[]): Case {
  return {
    prepare: addSubmodules,
    arrange: (scene) => {
      git(scene.path, "submodule", "update", "--init", "--recursive");
      return arrange(scene);
    },
    found,
  };
}

const CASES: Record<string, Case> = {
  "an edit, a deletion and a version that is only staged": {
    arrange: ({ path }) => {
      write(path, { "a.txt": "staged\n" });
      git(path, "add", "a.txt");
      write(path, { "a.txt": "edited\n" });
      fs.rmSync(join(path, "src", "b.txt"));
    },
    found: ["changed a.txt src/b.txt"],
    afterwards: ({ path }) => assert.equal(git(path, "show", ":a.txt"), "staged"),
  },
  "an untracked file that the settings hide": {
    prepare: (main) => git(main, "config", "status.showUntrackedFiles", "no"),
    arrange: ({ path }) => write(path, { "new/n.txt": "new" }),
    found: ["untracked new/n.txt"],
  },
  "a file that is only intended to be added": {
    arrange: ({ path }) => {
      write(path, { "n.txt": "new" });
      git(path, "add", "-N", "n.txt");
    },
    found: ["changed n.txt"],
  },
  "an .env that differs from the main checkout's": {
    prepare: (main) => write(main, { ".env": "KEY=1" }),
    arrange: ({ path }) => write(path, { ".env": "KEY=2" }),
    found: ["ignored .env"],
  },
  "files in an unknown ignored folder": {
    arrange: ({ path }) => write(path, { "private/a/k.json": "{}", "private/x.log": "" }),
    found: ["ignored private/a/k.json"],
  },
  "an .env and a key in a build folder": {
    arrange: ({ path }) =>
      write(path, { "dist/a.js": "", "dist/.env": "K", "dist/x/tls.key": "K" }),
    found: ["ignored dist/.env dist/x/tls.key"],
  },
  "an ignored file in a tracked folder that is called build or venv": {
    prepare: (main) => commit(main, { "build/make.sh": "", "venv/own.py": "" }),
    arrange: ({ path }) => write(path, { "build/a.local": "a", "venv/b.local": "b" }),
    found: ["ignored build/a.local venv/b.local"],
  },
  "files in an untracked folder that is called build": {
    arrange: ({ path }) => write(path, { "build/plan.md": "a", "out/notes.local": "b" }),
    found: ["untracked build/plan.md", "ignored out/notes.local"],
  },
  "an edit under assume-unchanged": hiddenBy("--assume-unchanged"),
  "an edit under skip-worktree": hiddenBy("--skip-worktree"),
  "an edit under core.ignoreStat": {
    prepare: (main) => git(main, "config", "core.ignoreStat", "true"),
    arrange: ({ path }) => write(path, { "a.txt": "eno\n" }),
    found: ["hidden a.txt"],
  },
  "an edit that a clean filter hides": {
    prepare: (main) => {
      git(main, "config", "filter.strip.clean", "sed /SECRET/d");
      commit(main, { ".gitattributes": "*.txt filter=strip\n" });
    },
    arrange: ({ path }) => {
      write(path, { "a.txt": "one\nSECRET\n" });
      git(path, "add", "a.txt");
      assert.equal(git(path, "status", "--porcelain"), "");
    },
    found: ["hidden a.txt"],
  },
  "names that are not UTF-8": {
    only: "linux",
    prepare: (main) => {
      for (const name of ["caf\xe9", "th\xe9"]) fs.writeFileSync(latin1(main, name), "old");
      git(main, "config", "core.ignoreStat", "true");
      commit(main, {});
    },
    arrange: ({ path }) => {
      for (const name of ["caf\xe9", "n\xe9w", "\xe9.local"])
        fs.writeFileSync(latin1(path, name), "new");
    },
    found: ["untracked n\ufffdw", "hidden caf\ufffd", "ignored \ufffd.local"],
  },
  "private modes, links and empty folders": {
    only: "unix",
    arrange: ({ path }) => {
      fs.chmodSync(join(path, "a.txt"), 0o600);
      fs.chmodSync(join(path, "src"), 0o700);
      fs.mkdirSync(join(path, "empty"));
      fs.symlinkSync("nowhere", join(path, "link"));
    },
    found: ["untracked link"],
  },
  "a staged file in a split index": {
    arrange: ({ path }) => {
      write(path, { "a.txt": "first\n" });
      git(path, "add", "a.txt");
      git(path, "update-index", "--split-index");
      write(path, { "n.txt": "second\n" });
      git(path, "add", "n.txt");
    },
    found: ["changed a.txt n.txt"],
  },
  "edits inside and outside a sparse index": {
    arrange: ({ path }) => {
      git(path, "sparse-checkout", "set", "--sparse-index", "src");
      write(path, { "src/b.txt": "staged\n" });
      git(path, "add", "src");
      write(path, { "docs/c.txt": "outside\n" });
    },
    found: ["changed docs/c.txt src/b.txt"],
  },
  "repositories in ignored, untracked and tracked folders": {
    arrange: ({ path }) => {
      for (const it of ["private/r", "dist/r", "new", "src"]) nestRepository(join(path, it));
      fs.rmSync(join(path, "src", "own.txt"));
    },
    found: ["nested_repository dist/r/ new/ private/r/ src/.git/"],
  },
  "a repository among the packages": {
    arrange: ({ path }) => nestRepository(join(path, "node_modules", "@my", "fork")),
    found: ["nested_repository node_modules/@my/fork/"],
  },
  "bare repositories in ignored folders": {
    arrange: ({ path, main }) => {
      for (const it of ["private/r", "node_modules/r"]) git(path, "clone", "--bare", main, it);
    },
    found: ["nested_repository node_modules/r/ private/r/"],
  },
  "a commit on a detached HEAD": {
    arrange: ({ path }) => {
      git(path, "switch", "--detach");
      commit(path, { "a.txt": "detached\n" });
    },
    found: ["commits"],
  },
  "a commit and a blob that only the worktree's own refs hold": {
    arrange: ({ path }) => {
      git(path, "update-ref", "refs/worktree/try", commit(path, { "a.txt": "try\n" }));
      git(path, "reset", "--hard", "HEAD~");
      git(path, "update-ref", "refs/worktree/blob", git(path, "hash-object", "-w", ".git"));
    },
    found: ["commits", "own_refs"],
  },
  "a setting of its own": {
    prepare: (main) => git(main, "config", "extensions.worktreeConfig", "true"),
    arrange: ({ path }) => git(path, "config", "--worktree", "user.name", "Here"),
    found: ["own_config"],
    afterwards: ({ path }) => assert.equal(git(path, "config", "user.name"), "Here"),
  },
  "a paused merge": { ...paused("merge", "side"), found: ["changed a.txt more.txt", "operation"] },
  "a paused rebase": {
    ...paused("rebase", "side"),
    found: ["changed a.txt", "commits", "operation"],
  },
  "a paused cherry-pick of several commits": paused("cherry-pick", "side~", "side"),
  "a paused revert": paused("revert", "side~"),
  "a paused am": {
    arrange: ({ path, main }) => {
      diverge(path);
      gitStops(path, "am", git(path, "format-patch", "-1", "side~", "-o", join(main, "..")));
    },
    found: ["operation"],
  },
  "a bisect": {
    arrange: ({ path }) => {
      for (const step of "123") commit(path, { "a.txt": step });
      git(path, "bisect", "start", "HEAD", "HEAD~3");
    },
    found: ["operation"],
    afterwards: ({ path }) => git(path, "bisect", "reset"),
  },
  "the autostash of a paused rebase": {
    arrange: ({ path }) => {
      diverge(path);
      write(path, { "src/b.txt": "stashed\n" });
      gitStops(path, "rebase", "--autostash", "side");
    },
    found: ["changed a.txt", "operation"],
    afterwards: ({ path }) => {
      git(path, "rebase", "--abort");
      assert.equal(read(path, "src", "b.txt"), "stashed\n");
    },
  },
  "a staged file on a branch with no commit": {
    arrange: ({ path }) => git(path, "checkout", "--orphan", "fresh"),
    found: ["changed .gitignore README.md a.txt docs/c.txt src/b.txt"],
  },
  "files in an uninitialised submodule's folder": {
    prepare: (main) => {
      addSubmodules(main);
      git(main, "submodule", "deinit", "--all", "--force");
    },
    arrange: ({ path }) => write(path, { "lib/mine.txt": "mine" }),
    found: ["submodule lib/"],
  },
  "an edit in a submodule that the settings hide": inSubmodule(
    ({ path }) => {
      git(path, "config", "diff.ignoreSubmodules", "all");
      git(path, "config", "submodule.lib.ignore", "all");
      write(path, { "lib/lib.txt": "edited\n" });
    },
    "changed lib",
    "submodule lib/lib.txt",
  ),
  "ignored and hidden files in a nested submodule": inSubmodule(
    ({ path }) => {
      git(join(path, "lib", "deep"), "update-index", "--assume-unchanged", "deep.txt");
      write(path, { "lib/deep/.env": "K", "lib/deep/deep.txt": "edited\n" });
    },
    "ignored lib/deep/.env",
    "submodule lib/deep/deep.txt",
  ),
  "a submodule's commit that is recorded but not pushed": inSubmodule(({ path }) => {
    commit(join(path, "lib"), { "lib.txt": "new\n" });
    commit(path, {});
  }, "submodule"),
  "a stash in a nested submodule": inSubmodule(({ path }) => {
    write(path, { "lib/deep/deep.txt": "edited\n" });
    git(join(path, "lib", "deep"), "stash");
  }, "submodule"),
  "a branch in a submodule that is no longer checked out": inSubmodule(({ path }) => {
    git(join(path, "lib"), "switch", "-c", "mine");
    commit(join(path, "lib"), { "lib.txt": "new\n" });
    git(path, "rm", "--force", "lib");
    commit(path, {});
  }, "submodule"),
};

describe("removal: work at risk is refused, and restored exactly after a discard", () => {
  for (const [title, { prepare, arrange, found, afterwards, only }] of Object.entries(CASES)) {
    const runs =
      !only || (only === "linux" ? process.platform === only : process.platform !== "win32");
    (runs ? it : it.skip)(title, async () => {
      const scene = await makeScene(prepare);
      const { main, manager, path } = scene;
      await arrange(scene);
      const unborn = title.includes("no commit");
      const state = () => (unborn ? git(path, "diff", "--cached") : stateOf(path));
      const before = state();

      assert.deepEqual(summarize((await manager.removal.verdict("fix")).at_risk), found);
      const everything = treeOf(join(main, ".."));
      await rejectsWith(manager.removal.remove("fix"), "work_at_risk");
      assert.deepEqual(treeOf(join(main, "..")), everything);

      const removed = await manager.removal.remove("fix", { discard: true });
      assert.deepEqual(summarize(removed.discarded), found);
      assert.ok(!fs.existsSync(path));
      assert.equal((await manager.removal.compactTrash())[0].state, "compacted");
      collectGarbage(main);

      assert.equal((await manager.removal.restore("fix")).health, "ok");
      assert.deepEqual(state(), before);
      assert.deepEqual(scene.warnings, []);
      await afterwards?.(scene);
    });
  }

  it("counts shared hooks that point into the worktree", async () => {
    const { main, manager, path } = await makeScene();
    const atRisk = async () => summarize((await manager.removal.verdict("fix")).at_risk);
    installHook(main, "pre-push", `exec "${path}/a.txt"`);
    assert.deepEqual(await atRisk(), [`hooks ${join(main, ".git", "hooks", "pre-push")}`]);
    git(path, "config", "core.hooksPath", join(path, "src"));
    assert.deepEqual(await atRisk(), [`hooks ${join(path, "src")}`]);
    git(path, "config", "core.hooksPath", "src");
    assert.deepEqual(await atRisk(), []);
  });
});
