import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { recoverIntegration } from "../../../src/core/integration/operation";
import { openRepository } from "../../../src/core/model/open-repository";
import { surveyWorktrees } from "../../../src/core/model/survey";
import {
  commit,
  git,
  installHook,
  itOnUnix,
  read,
  temporaryFolder,
  write,
} from "../../support/sandbox";
import { startWtask } from "../../support/wtask";
import { lines, makeScenario } from "./scenario";

/** The command leads its own process group, so this ends it and its git at once. */
const KILL = `kill -9 -$(cat "$PID_FILE")`;
const onMain = (state: string) =>
  `if test "$1" = ${state} && grep -q refs/heads/main; then ${KILL}; fi`;

const STEPS = {
  "during setup": { config: { setup: [KILL], verify: ["true"] } },
  "while committing": { hook: ["commit-msg", KILL] },
  "during verification": { config: { verify: [KILL] } },
  "halfway through the target's files": { smudge: `if test -d .git; then ${KILL}; fi; cat` },
  "after the files, before the branch": { hook: ["reference-transaction", onMain("prepared")] },
  "after the branch has moved": {
    hook: ["reference-transaction", onMain("committed")],
    landed: true,
  },
} as Record<
  string,
  { config?: object; hook?: [string, string]; smudge?: string; landed?: boolean }
>;

describe("an integration that is killed", () => {
  for (const [step, { config, hook, smudge, landed = false }] of Object.entries(STEPS)) {
    itOnUnix(`${step} is at the ${landed ? "new" : "old"} commit, and is recovered`, async () => {
      const { main, manager, integration, committed, configure, leftovers } = await makeScenario();
      await committed("one", { "a.txt": lines({ 2: "one" }), "b/new.txt": "b", "z.txt": "z" });
      const before = commit(main, { ".gitattributes": "z.txt filter=slow\n" });
      write(main, { "README.md": "my edit" });
      configure(config ?? {});
      if (hook) installHook(main, ...hook);
      if (smudge) git(main, "config", "filter.slow.smudge", smudge);

      const temporary = temporaryFolder();
      const env = { ...process.env, PID_FILE: join(temporary, "pid"), TMPDIR: temporary };
      const { child, finished } = startWtask(main, ["integrate", "one"], { detached: true, env });
      write(temporary, { pid: String(child.pid) });
      assert.equal((await finished).code, null);
      assert.equal(git(main, "rev-parse", landed ? "main^1" : "main"), before);
      assert.equal((await manager.worktrees.get("one")).health, "partial");

      configure({});
      if (hook) installHook(main, hook[0], "");
      if (smudge) git(main, "config", "--unset", "filter.slow.smudge");
      const repo = await openRepository(main, {});
      const [, facts] = await surveyWorktrees(repo);
      await recoverIntegration(repo, facts);
      await recoverIntegration(repo, facts);
      assert.deepEqual([(await manager.worktrees.get("one")).health, leftovers()], ["ok", []]);
      assert.deepEqual(
        [git(main, "status", "--porcelain"), read(main, "README.md")],
        [" M README.md", "my edit"],
      );
      assert.deepEqual(
        [existsSync(join(main, "b")), manager.tasks.get(1).integration !== null],
        [landed, landed],
      );
      assert.ifError((await integration.integrate(["one"])).error);
      assert.equal(read(main, "z.txt"), "z");
    });
  }
});
