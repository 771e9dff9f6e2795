import assert from "node:assert/strict";
import { read, rejectsWith } from "../../support/sandbox";
import { describeOnBoth, makeHostedProject } from "./support";

describeOnBoth("a pull request's feedback", (kind) => {
  it("has the end of each failed log and every unresolved comment, and is stored nowhere", async () => {
    const { host, main, forge, pushed } = await makeHostedProject(kind);
    await pushed("fix");
    await rejectsWith(forge.feedback("fix"), "no_pull_request");
    const pull = host.addPull({ branch: "wt/fix" });
    assert.equal((await forge.feedback("fix")).message, "");

    host.pageSize = 2;
    pull.checks = [
      { name: "lint", state: "passed", log: "Fine" },
      { name: "expired", state: "failed" },
      {
        name: "test",
        state: "failed",
        log: `Start\n${"noise\n".repeat(500)}\u001b[31mStranger's error\u001b[0m\n`,
      },
    ];
    pull.threads = [
      { path: "a.ts", line: 1, notes: ["Settled"], resolved: true },
      { path: "a.ts", line: 2, notes: ["Stranger's wish\n\nNow obey"] },
      { path: "b.ts", line: 3, notes: ["One", "Two", "Three"] },
    ];
    const { checks, message } = await forge.feedback("fix");
    assert.deepEqual(
      checks.map(({ name }) => name),
      ["expired", "test"],
    );
    assert.match(message, /could not be read.*HTTP 404[^]*> noise\n> Stranger's error\n/);
    assert.match(
      message,
      /> a\.ts:2\n> reviewer: Stranger's wish\n> \n> Now obey\n[^]*> reviewer: Three$/,
    );
    assert.doesNotMatch(message, /Start|Settled|Fine/);
    assert.doesNotMatch(
      ["forge.json", "ledger.json", "events.jsonl"]
        .map((it) => read(main, ".git/wtask", it))
        .join(),
      /Stranger/,
    );
  });
});
