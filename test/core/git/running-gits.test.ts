import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { askForGits, listRunningGits, parseGits } from "../../../src/core/git/running-gits";
import { makeRepository } from "../../support/sandbox";

/** Runs `look` while a git waits for its input. */
async function whileWaiting(cwd: string, args: string[], look: (pid: number) => Promise<void>) {
  const child = spawn("git", args, { cwd });
  const ended = once(child, "exit");
  try {
    child.stdin.write(args[0] === "cat-file" ? "HEAD\n" : "start\n");
    await once(child.stdout, "data");
    await look(child.pid);
  } finally {
    child.stdin.end();
    await ended;
  }
}

describe("running gits", () => {
  it("include one that can take a lock, with its start and, outside Windows, its folder", async () => {
    const [main, before] = [makeRepository(), Date.now()];
    await whileWaiting(main, ["update-ref", "--stdin"], async (pid) => {
      const assertFound = (gits: Awaited<ReturnType<typeof listRunningGits>>) => {
        const here = gits.filter(({ place }) => process.platform === "win32" || place === main);
        assert.ok(here.some(({ startedAt }) => startedAt > before - 2000));
      };
      assertFound(await listRunningGits());
      // Linux has ps too, so the way of macOS is tried there as well.
      assertFound(parseGits(await askForGits(), new Map([[pid, main]])));
    });
  });

  it("include one whose git folder was given from a folder that it has left", async () => {
    const main = makeRepository({ "src/a.txt": "a\n" });
    const args = ["--git-dir=../.git", "--work-tree=..", "update-ref", "--stdin"];
    await whileWaiting(join(main, "src"), args, async () => {
      const expected = process.platform === "linux" ? main : null;
      assert.ok((await listRunningGits()).some(({ place }) => place === expected));
    });
  });

  it("leave out one that only reads", async () => {
    const main = makeRepository();
    await whileWaiting(main, ["cat-file", "--batch-check"], async (pid) => {
      const gits = [
        ...(await listRunningGits()),
        ...parseGits(await askForGits(), new Map([[pid, main]])),
      ];
      assert.deepEqual(
        gits.filter(({ place }) => place === main),
        [],
      );
    });
  });
});
