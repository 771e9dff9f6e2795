import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { closeClients, connect } from "../../mcp/client";
import { editLedger } from "../../support/manager";
import { itOnUnix, snapshot } from "../../support/sandbox";
import { cliPath, wtask } from "../../support/wtask";
import { configure, projectWithTask } from "../agents/support";

/** Our files in git's folder that hold the secret. */
function leaks(main: string) {
  const folder = join(main, ".git");
  return Object.entries(snapshot(folder))
    .filter(([name]) => /wtask/.test(name) && !name.endsWith("config.json"))
    .filter(([, it]) => Buffer.from(it.split(" ")[1], "base64").includes("hunter"))
    .map(([name]) => name);
}

describe("a secret in a command", () => {
  afterEach(closeClients);

  itOnUnix("is neither stored nor shown, while it runs or afterwards", async () => {
    const { main } = await projectWithTask();
    const status = [process.execPath, cliPath, "status", "--json"];
    const during = await wtask(main, "run", "fix", "--", "env", "API_KEY=hunter", ...status);
    assert.match(JSON.parse(during.stdout).used_by[0].label, /^env API_KEY=… \S*node/);
    assert.doesNotMatch(during.stdout, /hunter/);
    await wtask(main, "run", "fix", "--", "API_KEY=hunter deploy");
    await wtask(main, "isolate", "--shell", "--", "API_KEY=hunter touch new");
    await (await connect(main)).call("worktree_run", { name: "fix", command: "true -phunter" });
    assert.doesNotMatch((await wtask(main, "status", "fix")).stdout, /hunter/);
    assert.deepEqual(leaks(main), []);
  });

  itOnUnix("is left out wherever it stands, and the rest still tells the command", async () => {
    const { manager } = await projectWithTask();
    for (const [shell, shown] of [
      ["true && cat README.md", "true && cat README.md"],
      ["exit 0; npm run test:unit --silent", "exit 0; npm run test:unit --silent"],
      [`A="x hunter" B=hunter\\ 2 true`, "A=… B=… true"],
      ["true --token hunter --key=hunter -phunter", "true --token … --key=… -p…"],
      ["true postgres://me:hunter@localhost/db?a=1", "true …"],
      [`true -H 'Authorization: Bearer; hunter' "$TOKEN" $HOME`, "true -H … $HOME"],
      ["echo hunter | true", "echo … | true"],
      ["cat <<END\nhunter\nEND", "cat …"],
      ["true # first; hunter", "true …"],
      ["exit 0; npm config set hunter hunter", "exit 0; npm config set …"],
    ]) {
      await manager.agents.runCommand("fix", { command: { shell } });
      assert.equal((await manager.worktrees.get("fix")).last_command_preview, shown);
    }
  });

  it("is not shown where an earlier release has stored it", async () => {
    const { main, manager } = await projectWithTask();
    editLedger(main, ({ worktrees }) => (worktrees[0].last_command_preview = "env KEY=hunter go"));
    assert.equal((await manager.worktrees.get("fix")).last_command_preview, "env KEY=… go");
    const before = { event: "worktree.run.before", ts: 1, command: "env KEY=hunter go" };
    appendFileSync(join(main, ".git/wtask/events.jsonl"), `${JSON.stringify(before)}\n`);
    assert.equal(manager.events({ limit: 1 }).events[0].command, "env KEY=… go");
  });

  itOnUnix("stays out of what a failed setup, verification or teardown leaves", async () => {
    const { main } = await projectWithTask();
    configure(main, {
      setup: ["TOKEN=hunter false"],
      verify: ["false --password hunter"],
      teardown: ["false postgres://me:hunter@localhost/db"],
    });
    for (const step of ["setup", "verify", "remove"]) {
      const { code, stdout, stderr } = await wtask(main, step, "fix", "--json");
      assert.notEqual(code, 0);
      assert.doesNotMatch(stdout + stderr, /hunter/);
    }
    assert.deepEqual(leaks(main), []);
  });
});
