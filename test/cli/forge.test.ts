import assert from "node:assert/strict";
import { describeOn, makeHostedProject } from "../core/forge/support";
import { closeClients, connect } from "../mcp/client";
import { eventually, write } from "../support/sandbox";
import { onTerminal, terminalCommand } from "../support/terminal";
import { wtask, wtaskJson } from "../support/wtask";

describeOn("github", "issues and pull requests on the command line", () => {
  afterEach(closeClients);

  it("shows an issue only at a terminal, and to agents only after a yes", async () => {
    const { host, main } = await makeHostedProject("github");
    host.addIssue({ title: "Stranger's title", body: "Stranger's text" });
    const lead = await connect(main);
    const created = await lead.call("task_create", { issue: 1 });
    const added = await wtask(main, "task", "add", "--issue", "1");
    assert.match(added.stdout, /Found #1 Issue #1/);
    assert.match(await onTerminal(main, "n", "task", "show", "1"), /Stranger's text/);
    const agents = { echo: ["echo", "${prompt}"], eager: terminalCommand("y", "task", "show") };
    write(main, { ".git/wtask/config.json": JSON.stringify({ agents }) });
    const worked = await wtask(main, "work", "--agent", "echo");
    assert.match(worked.stdout + worked.stderr, /agents may not read yet/);
    await lead.call("worktree_create", { name: "fix", task_id: 1 });
    const claimed = await (await connect(main, "mate")).attempt("task_claim", { task_id: 1 });
    assert.match(claimed.content[0].text, /^issue_unread/);
    const eager = await onTerminal(main, "y", "agent", "start", "fix", "--agent", "eager");
    assert.match(eager, /kept from agents/);
    const seen = [
      created,
      eager,
      worked,
      added,
      await wtaskJson(main, "task", "show", "1"),
      await lead.call("task_get", { task_id: 1 }),
      await lead.call("worktree_events"),
    ];
    assert.doesNotMatch(JSON.stringify(seen), /Stranger/);
    await onTerminal(main, "y", "task", "show", "1");
    assert.match(JSON.stringify(await lead.call("task_get", { task_id: 1 })), /Stranger's text/);
  });

  it("opens one, follows it in the background, and shows its feedback only at a terminal", async () => {
    const { host, main, manager, committed } = await makeHostedProject("github");
    const { id } = await manager.tasks.add({ subject: "Fix" });
    await committed("fix", { taskId: id });
    await (await connect(main, "mate")).call("task_claim", { task_id: id });
    assert.equal((await wtaskJson(main, "push", "fix", "--draft")).pr.state, "draft");
    host.pulls[0].checks = [{ name: "test", state: "failed", log: "Stranger's log" }];
    assert.match((await wtask(main, "list", "--status")).stdout, /#1 draft \(/);
    await eventually(async () => (await manager.worktrees.list())[1].pr?.checks === "failed");
    assert.match((await wtask(main, "pr", "fix")).stdout, /#1 draft, checks failed/);

    const piped = await wtask(main, "pr", "fix", "--feedback");
    assert.match(piped.stderr, /only to a person/);
    const shown = await onTerminal(main, "n", "pr", "fix", "--feedback");
    assert.match(shown, /> Stranger's log[^]*Nothing was sent/);
    assert.deepEqual(await manager.steering.waitingMessages("fix", {}), []);
    await onTerminal(main, "y", "pr", "fix", "--feedback");
    assert.match((await manager.steering.waitingMessages("fix", {}))[0].text, /> Stranger's log$/);
  });
});
