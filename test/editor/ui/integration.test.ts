import assert from "node:assert/strict";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { lines, makeScenario, node } from "../../core/integration/scenario";
import {
  cloneRepository,
  commit,
  eventually,
  git,
  makeRepository,
  read,
  write,
} from "../../support/sandbox";
import { openEditor } from "../support/open-editor";
import { untilOneMatches } from "../support/waiting";

describe("finishing a task", () => {
  it("goes from a conflict warning through review to Merge into main and Remove", async () => {
    const { main, manager, edited } = await makeScenario({
      verify: [node("fs.statSync('a.txt')")],
    });
    const login = await edited("login", { "new.txt": "brand new\n" });
    renameSync(join(login, "README.md"), join(login, "GUIDE.md"));
    const search = await edited("search", { "a.txt": `${lines()}by search\n` });
    const window = await openEditor(login);
    await window.openFile("a.txt");
    await window.typeInFile("by login");
    await window.save();
    await window.waitForStatusBar("conflicts with #2 in a.txt");

    // With the view hidden too, the warning follows the other worktree's edits.
    write(search, { "a.txt": lines({ 2: "by search" }) });
    await window.waitForStatusBar(/#1 Do login ●\d$/);
    write(search, { "a.txt": `${lines()}by search\n` });
    await window.waitForStatusBar("conflicts with #2");

    const { worktrees } = await window.openViews();
    await window.resizeSideBar(460);
    await worktrees.waitForRow(/^search .*conflicts with #1 in a.txt/);
    await worktrees.expand("login");
    await worktrees.waitForRow("GUIDE.md renamed from README.md");
    await worktrees.click("a.txt");
    await untilOneMatches(() => window.tabTitles(), "a.txt (login)", "a tab");
    await worktrees.chooseFromMenu("login", "Show Conflicts");
    await window.page.locator(".monaco-diff-editor").getByText("by search").first().waitFor();
    await window.screenshot("integration-conflict");

    await window.runCommand("Review Changes");
    await window.page.locator(".multiDiffEditor").getByText("brand new").first().waitFor();
    await window.runCommand("Worktree Tasks: Verify");
    await worktrees.waitForRow(/^login .*Verified/);
    await window.screenshot("integration-review");
    write(login, { "new.txt": "newer\n" });
    await worktrees.waitForRow(/^login .*Changed since it was last verified/);

    await window.runCommand("Exit Worktree");
    await window.quickPick.choose("Merge into main and Remove");
    await window.dialog.waitFor(/Commit the uncommitted work[^]*Do login/);
    await window.screenshot("integration-commit");
    await window.navigatesAfter(() => window.dialog.click("Commit All"));
    assert.equal(window.path, main);
    await window.notifications.waitFor(/"login" is verified and in main.*only the worktree/);
    await eventually(() => !existsSync(login));
    assert.equal(read(main, "a.txt"), `${lines()}by login`);
    assert.equal(git(main, "status", "--porcelain"), "");
    const { status, integration } = await eventually(
      () => manager.tasks.get(1).worktree === null && manager.tasks.get(1),
    );
    assert.deepEqual([status, integration.commit], ["completed", git(main, "rev-parse", "main")]);
    await (await window.openViews()).worktrees.waitForRow(/^search .*conflicts with main in a.txt/);
    await window.screenshot("integration-landed");
  });

  it("offers to update after a conflict, and compares, applies and pushes", async () => {
    const remote = cloneRepository(makeRepository({ "a.txt": lines() }), "--bare");
    const { main, committed } = await makeScenario({}, cloneRepository(remote));
    const one = await committed("one", { "a.txt": lines({ 2: "by one" }) });
    const two = await committed("two", { "b.txt": "by two\n" });
    commit(main, { "a.txt": lines({ 2: "by main" }) });
    const window = await openEditor(main);
    const { worktrees } = await window.openViews();

    await worktrees.waitForRow(/^one .*conflicts with main in a.txt/);
    await worktrees.chooseFromMenu("one", "Merge into main…");
    await window.quickPick.choose("Squash");
    await window.notifications.click(/conflicts with main.*a\.txt/, "Update from main");
    await window.notifications.waitFor(/Resolve the conflicts in "one".*a\.txt/);
    assert.equal(git(one, "status", "--porcelain"), "UU a.txt");

    await window.runCommand("Worktree Tasks: Apply");
    await window.quickPick.choose("two");
    await window.notifications.waitFor('Applied "two"');
    assert.equal(git(main, "status", "--porcelain"), "?? b.txt");

    await window.runCommand("Compare with Another Worktree");
    await window.quickPick.choose("two");
    await window.page.locator(".multiDiffEditor").getByText("by main").first().waitFor();

    await worktrees.chooseFromMenu("two", "Push and Open Pull Request");
    await window.notifications.waitFor("Pushed wt/two to origin");
    assert.equal(git(remote, "rev-parse", "wt/two"), git(two, "rev-parse", "HEAD"));
    await window.screenshot("integration-others");
  });

  it("opens the merge editor for a conflict, and keeps the worktree after Exit pushes it", async () => {
    const remote = cloneRepository(makeRepository({ "a.txt": lines() }), "--bare");
    const { main, manager, committed } = await makeScenario({}, cloneRepository(remote));
    const one = await committed("one", { "a.txt": lines({ 2: "by one" }) });
    commit(main, { "a.txt": lines({ 2: "by main" }) });
    const window = await openEditor(one);
    await window.waitForStatusBar("wt/one");

    await window.runCommand("Update from main");
    await window.quickPick.choose("Merge main into This Branch");
    await window.page.locator(".merge-editor").getByText("by main").first().waitFor();
    await window.runCommand("View: Revert and Close Editor");
    const resolved = commit(one, { "a.txt": lines({ 2: "by both" }) });
    await window.waitForStatusBar(/#1 Do one ↑2$/);

    await window.runCommand("Exit Worktree");
    await window.navigatesAfter(() => window.quickPick.choose("Push and Open Pull Request"));
    assert.equal(git(remote, "rev-parse", "wt/one"), resolved);
    assert.equal((await manager.worktrees.get("one")).status, "kept");
    await window.notifications.waitFor("Pushed wt/one to origin");
  });

  it("shows an update that stopped at a conflict, and opens the merge editor in its window", async () => {
    const { main, committed } = await makeScenario();
    const one = await committed("one", { "a.txt": lines({ 2: "by one" }) });
    commit(main, { "a.txt": lines({ 2: "by main" }) });
    write(one, { "a.txt": lines({ 2: "by one", 17: "uncommitted" }) });
    const window = await openEditor(main);
    const { worktrees } = await window.openViews();
    await worktrees.chooseFromMenu("one", "Update from main");
    await window.quickPick.choose("Merge main into This Branch");
    await window.dialog.click("Leave It Out");
    await window.dialog.waitFor(/cannot be updated while these changes are uncommitted:\s*a\.txt/);
    assert.ok(!(await window.dialog.buttons()).includes("Leave It Out"));
    await window.dialog.click("Commit All");
    await worktrees.waitForRow(/^one .*merge unfinished.*1 in conflict/);

    const own = await window.newWindowAfter(() =>
      window.notifications.click("Resolve the conflicts", "Open Worktree"),
    );
    const mergeEditor = own.page.locator(".merge-editor").getByText("by main").first();
    await mergeEditor.waitFor();
    await own.waitForStatusBar(/merge unfinished.*1 in conflict/);
    await own.screenshot("integration-unfinished");
    await own.runCommand("View: Revert and Close Editor");
    await mergeEditor.waitFor({ state: "hidden" });
    await own.runCommand("Show Conflicts");
    await mergeEditor.waitFor();
  });

  it("reviews files that are not text, and verifies with the command that Configure asks for", async () => {
    const main = makeRepository({ "package.json": '{"scripts": {"test": "exit 0"}}' });
    const { manager, edited } = await makeScenario({}, main);
    const image = readFileSync(join(__dirname, "../../../media/icon.png"));
    const one = await edited("one", { "logo.png": image });
    const window = await openEditor(one);
    await window.waitForStatusBar("#1 Do one");
    await window.runCommand("Review Changes");
    await untilOneMatches(() => window.tabTitles(), "logo.png", "a tab");
    write(one, { "new.txt": "brand new\n" });
    await window.runCommand("Review Changes");
    const review = window.page.locator(".multiDiffEditor");
    await review.getByText("brand new").first().waitFor();
    await review.getByText("logo.png").first().waitFor();
    await window.screenshot("integration-binary");

    await window.runCommand("Worktree Tasks: Verify");
    await window.notifications.click("no verify commands", "Configure");
    await window.page.locator(".quick-input-widget").getByText("must pass").waitFor();
    await window.press("Enter");
    await window.notifications.waitFor('"one" passed');
    assert.deepEqual(manager.setup.readConfig().verify, ["npm test"]);
  });

  it("shows a verification's output while it runs, and lets the user go on working", async () => {
    const { main, manager, committed } = await makeScenario({
      verify: [node("console.log('test ' + 6 * 7); setInterval(() => {}, 1e3)")],
    });
    const path = await committed("slow", { "b.txt": "slow\n" });
    const window = await openEditor(main);
    const { worktrees } = await window.openViews();
    await worktrees.chooseFromMenu("slow", "Merge into main…");
    await window.quickPick.choose("Squash");
    await worktrees.waitForRow(/^slow ↑1 · merging…/);
    write(path, { "c.txt": "meanwhile\n" });
    await worktrees.waitForRow(/^slow ●1 ↑1 · merging…/);
    assert.equal((await manager.worktrees.enter("slow")).busy_with, "integrate");

    await window.page.locator(".notification-list-item a", { hasText: "Show Output" }).click();
    await window.page.locator(".output-view").getByText("test 42").waitFor();
    await window.notifications.click("Merging slow", "Cancel");
    await worktrees.waitForRow(/^slow ●1 ↑1 · #1/);
    assert.ok(!existsSync(join(main, "b.txt")));
  });

  it("tries again after the target moved, and removes what landed, but completes nothing that went on", async () => {
    const { main, manager, committed, configure } = await makeScenario();
    // The first verification is overtaken by a commit on the target.
    const overtake =
      "if (!fs.existsSync('late.txt')) { process.chdir(process.env.WTASK_MAIN); fs.writeFileSync('late.txt', ''); require('child_process').execSync('git add late.txt && git commit -m Late') }";
    configure({ verify: [node(overtake)] });
    await committed("done", { "b.txt": "done\n" });
    const more = await committed("more", { "c.txt": "first\n" });
    const window = await openEditor(main);
    const { worktrees } = await window.openViews();
    await worktrees.select("more", "done");
    await worktrees.chooseFromMenu("done", "Merge into main…");
    await window.quickPick.choose("Keep its commits as they are");
    await window.notifications.click("main has moved", "Merge Again");
    await window.notifications.waitFor(/"more" is verified and in main\. "done" is verified/);

    commit(more, { "c.txt": "second\n" });
    await window.notifications.click('"more" is verified and in main', "Complete and Remove");
    await window.notifications.waitFor("Removed 2 worktrees");
    assert.deepEqual(
      [1, 2].map((id) => manager.tasks.get(id).status),
      ["completed", "pending"],
    );
  });
});
