import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { configure, projectWithTask } from "../core/agents/support";
import { eventually, read, write } from "../support/sandbox";
import { closeClients, connect } from "./client";

describe("what a teammate gets and hears", () => {
  afterEach(closeClients);

  it("a worktree that is set up, of which two rivals make one", async () => {
    const { main, manager } = await projectWithTask();
    configure(main, { setup: ["echo ready> setup.txt"] });
    await manager.tasks.add({ subject: "Add search" });
    const both = await Promise.all(["one", "two"].map((owner) => connect(main, owner)));
    const answers = await Promise.all(both.map((it) => it.attempt("task_claim", { task_id: 2 })));
    const [won, ...others] = answers.filter((it) => !it.isError).map((it) => it.structuredContent);
    assert.deepEqual([won.worktree, won.task_changes, others], ["add-search", undefined, []]);
    const all = await manager.worktrees.list();
    assert.equal(all.length, 3);
    assert.match(read(all.find((it) => it.task_id === 2).path, "setup.txt"), /ready/);
  });

  it("the rest of a setup that a cancelled claim left", async () => {
    const script = `const fs = require("fs"); fs.writeFileSync("begun", "");
      setInterval(() => fs.existsSync("go") && process.exit(), 10);`;
    const { main, manager } = await projectWithTask({ "setup.js": script });
    configure(main, { setup: ["node setup.js"] });
    await manager.tasks.add({ subject: "Search" });
    const { client, call } = await connect(main, "one");
    const controller = new AbortController();
    const request = { name: "task_claim", arguments: { task_id: 2 } };
    const cancelled = assert.rejects(client.callTool(request, { signal: controller.signal }));
    await eventually(() => manager.tasks.get(2).worktree);
    const { path } = await manager.worktrees.get("search");
    await eventually(() => existsSync(join(path, "begun")));
    controller.abort();
    await cancelled;
    await eventually(() => manager.tasks.get(2).owner === null);
    write(path, { go: "" });
    await call("task_claim", { task_id: 2 });
    assert.equal((await manager.worktrees.get("search")).setup.state, "done");
  });

  it("no task that is only an unread issue, and none of its text", async () => {
    const { main, manager } = await projectWithTask();
    const issue = { number: 7, url: "https://example.com/a/b/issues/7", title: "Odd", text: "Odd" };
    await manager.forge.addIssueTask({ kind: "issue", ...issue });
    const [lead, { call, refuses }] = await Promise.all([connect(main), connect(main, "one")]);
    await refuses("task_claim", { task_id: 2 }, /issue_unread[^]*Ask the user/);
    await lead.refuses("worktree_agent", { task_id: 2 }, /issue_unread/);
    const shown = await call("task_get", { task_id: 2 });
    assert.match(shown.withheld, /wtask task show 2/);
    assert.doesNotMatch(JSON.stringify([shown, await lead.call("worktree_events")]), /Odd/);
  });

  it("no claim where no worktree can be made", async () => {
    const { main, manager } = await projectWithTask();
    await manager.tasks.add({ subject: "Add search" });
    configure(main, { root: "README.md/below" });
    await (await connect(main, "one")).refuses("task_claim", { task_id: 2 }, /README\.md/);
    const { status, owner } = manager.tasks.get(2);
    assert.deepEqual([status, owner], ["pending", null]);
  });

  it("each change by others once, also with an error and after a restart", async () => {
    const { main, manager } = await projectWithTask();
    const [lead, first] = await Promise.all([connect(main), connect(main, "one")]);
    await first.call("task_claim", { task_id: 1 });
    assert.equal((await first.call("task_note", { text: "Mine" })).task_changes, undefined);
    await lead.call("task_update", { task_id: 1, description: "Use OAuth", note: "Hurry" });
    const [{ notes, ...change }] = (await first.call("glob", { pattern: "*" })).task_changes;
    assert.deepEqual(change, { task_id: 1, description: "Use OAuth" });
    assert.deepEqual(
      notes.map((it) => `${it.author}: ${it.text}`),
      ["lead: Hurry"],
    );
    assert.equal((await first.call("task_list")).task_changes, undefined);
    await manager.tasks.edit(1, { subject: "Fix logout" });
    await first.refuses("read_file", { path: "none" }, /file_not_found[^]*Fix logout/);
    await first.client.close();

    await manager.tasks.edit(1, { subject: "Fix both" });
    const { call } = await connect(main, "one");
    assert.deepEqual((await call("task_complete")).task_changes, [
      { task_id: 1, subject: "Fix both" },
    ]);
    assert.equal((await call("task_release")).task_changes, undefined);
  });

  it("that its task went to another, who hears of all of it", async () => {
    const { main, manager } = await projectWithTask();
    const [one, two] = await Promise.all([connect(main, "one"), connect(main, "two")]);
    await one.call("task_claim", { task_id: 1 });
    await manager.tasks.claim(1, "two", true);
    assert.equal((await two.call("task_list")).task_changes[0].subject, "Fix login");
    assert.deepEqual((await one.call("task_list")).task_changes, [{ task_id: 1, owner: "two" }]);
    await manager.tasks.addNote(1, "For two");
    assert.equal((await one.call("task_list")).task_changes, undefined);
  });

  it("a message once, while its lead waits for its question and its end", async () => {
    const { main } = await projectWithTask();
    const [lead, { call }] = await Promise.all([connect(main), connect(main, "one")]);
    await call("task_claim", { task_id: 1 });
    const sent = await lead.call("worktree_agent", { task_id: 1, message: "Add a test" });
    assert.equal(sent.delivery, "queued");
    assert.deepEqual((await call("task_list")).messages, ["Add a test"]);
    assert.equal((await call("task_list")).messages, undefined);

    await call("task_note", { text: "Which kind?" });
    const [asking] = (await lead.call("wait", { names: ["fix"] })).agents;
    assert.deepEqual([asking.at_work, asking.notes[0].text], [true, "Which kind?"]);
    const waiting = lead.call("wait", { names: ["fix"] });
    await call("task_complete");
    const [done] = (await waiting).agents;
    assert.deepEqual([done.at_work, done.notes], [false, []]);
  });
});
