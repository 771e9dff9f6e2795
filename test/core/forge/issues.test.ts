import assert from "node:assert/strict";
import { read, rejectsWith } from "../../support/sandbox";
import { describeOnBoth, makeHostedProject } from "./support";

describeOnBoth("starting from an issue", (kind) => {
  it("keeps its text out of the task and the events until the user agrees", async () => {
    const { host, main, manager, forge } = await makeHostedProject(kind);
    host.addIssue({
      number: 12,
      title: "Stranger's\ntitle",
      body:
        "Stranger's \u200b$(text)\u{e0041}\r\nMore" +
        `${"\n \u2800".repeat(99)}\nFar${" ".repeat(999)}off`,
    });
    const item = await forge.lookUp("#12");
    const task = await forge.addIssueTask(item);
    assert.deepEqual([task.subject, task.description], ["Issue #12", null]);
    assert.deepEqual(task.issue, { number: 12, url: item.url, agreed: false });
    await manager.worktrees.create({ taskId: task.id });
    const published = JSON.stringify([manager.tasks.list(), await manager.worktrees.list()]);
    assert.doesNotMatch(published + read(main, ".git/wtask/events.jsonl"), /stranger/i);

    const held = forge.heldIssue(task.id)!;
    assert.deepEqual(
      [held.title, held.text],
      ["Stranger's title", "Stranger's $(text)\nMore\n\n\nFar off"],
    );
    const agreed = await forge.agreeToIssue(task.id, held);
    assert.deepEqual(
      [agreed.subject, agreed.description],
      [held.title, `${item.url}\n\n${held.text}`],
    );
    assert.equal(forge.heldIssue(task.id), null);
  });

  it("gives an issue one task, and lets no text through that was not shown", async () => {
    const { host, manager, forge } = await makeHostedProject(kind);
    const issue = host.addIssue({ body: "First" });
    const item = await forge.lookUp("1");
    const { id } = await forge.addIssueTask(item, { subject: "Mine" });
    const shown = forge.heldIssue(id)!;
    issue.body = "Second";
    await forge.addIssueTask(await forge.lookUp(`${item.url}#note_1`));
    await rejectsWith(forge.agreeToIssue(id, shown), "issue_changed");
    await forge.agreeToIssue(id, forge.heldIssue(id)!);
    issue.body = "Third";
    await forge.addIssueTask(item, { subject: "Mine" });
    for (const fields of [{ subject: "Other" }, { description: "Do it" }, { blockedBy: [id] }])
      await rejectsWith(forge.addIssueTask(item, fields), "issue_taken");
    await forge.addIssueTask(await forge.lookUp("1"));
    const tasks = manager.tasks.list().map(({ subject, description }) => [subject, description]);
    assert.deepEqual(tasks, [["Mine", `${item.url}\n\nSecond`]]);
  });

  it("says what is wrong with a number or an address, and asks no unknown host", async () => {
    const { host, forge } = await makeHostedProject(kind);
    await rejectsWith(forge.lookUp("twelve"), "invalid_issue");
    await rejectsWith(forge.lookUp("https://github.example.test/acme/app/issues/1"), "no_host");
    assert.equal(host.starts, 0);
    await rejectsWith(forge.lookUp("5"), "unknown_issue", /acme\/app has no issue 5/);
  });

  it("lists the user's issues and reviews, over several pages", async () => {
    const { host, forge } = await makeHostedProject(kind);
    host.pageSize = 2;
    for (const assigned of [true, false, true, true]) host.addIssue({ assigned });
    for (const reviewRequested of [false, true]) host.addPull({ branch: "other", reviewRequested });
    const { issues, reviews } = await forge.inbox();
    assert.deepEqual(
      [issues, reviews].map((list) => list.map(({ number }) => number)),
      [[1, 3, 4], [6]],
    );
  });
});
