import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { commit, git, read, rejectsWith, write } from "../../support/sandbox";
import { lines, makeScenario } from "./scenario";

describe("an update", () => {
  it("after a squash leaves out uncommitted work in landed files, and tells of no stop", async () => {
    const { main, integration, committed } = await makeScenario();
    const one = await committed("one", { "a.txt": lines({ 2: "one" }) }, { "b.txt": "b" });
    await integration.integrate(["one"], { strategy: "squash" });
    commit(one, { "a.txt": lines({ 2: "again" }) }, "Again");
    commit(main, { "c.txt": "c" }, "Other");
    write(one, { "a.txt": lines({ 2: "unfinished" }) });
    let output = "";
    const onOutput = (text: string) => void (output += text);
    await integration.updateFromTarget("one", { leaveUncommitted: true }, { onOutput });
    assert.deepEqual([read(one, "a.txt"), read(one, "c.txt")], [lines({ 2: "unfinished" }), "c"]);
    assert.doesNotMatch(output, /stopped before/);
  });

  it("names a hook that refuses it, and the way out", async () => {
    const { main, integration, committed } = await makeScenario();
    const one = await committed("one", { "b.txt": "b" });
    commit(main, { "c.txt": "c" }, "Other");
    const hook = join(main, ".git", "hooks", "commit-msg");
    writeFileSync(hook, "#!/bin/sh\necho no ticket >&2; exit 1\n", { mode: 0o755 });
    const update = integration.updateFromTarget("one");
    await rejectsWith(update, "hook_failed", /commit-msg[^]*finish or abort[^]*no ticket/);
    git(one, "merge", "--abort");
  });
});
