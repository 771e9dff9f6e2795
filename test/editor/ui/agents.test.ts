import assert from "node:assert/strict";
import { configure, node } from "../../core/agents/support";
import { closeClients, editAsTeam } from "../../mcp/client";
import { git, makeRepository, write } from "../../support/sandbox";
import { wtaskJson } from "../../support/wtask";
import { openEditor } from "../support/open-editor";

/** Shows its task, asks the user, and exits with the code that they type. */
const ASKER = `
  console.log(process.argv[1].split("\\n")[0]);
  child_process.execSync("wtask agent waiting");
  process.stdin.once("data", (code) => process.exit(Number(code)));
`;

describe("agents", () => {
  afterEach(closeClients);

  it("show in an open window as teammates work, beside the user's own commands", async () => {
    const main = makeRepository();
    const window = await openEditor(main, { settings: { "chat.disableAIFeatures": false } });
    const { worktrees, tasks } = await window.openViews();
    await tasks.waitForWelcome("Note what there is to do");

    const { team } = await editAsTeam(main);
    for (const { id, owner } of team) {
      await worktrees.waitForRow(`part-${owner} ●1`);
      await tasks.waitForRow(new RegExp(`^#${id} Part ${owner} .*part-${owner}.* ${owner}`));
    }
    await Promise.all(team.map(({ call }) => call("task_complete")));
    await tasks.waitForRow("Completed 3");
    assert.equal(git(main, "status", "--short"), "");

    await worktrees.chooseFromMenu("part-two", "Run in Worktree…");
    await window.quickPick.type("cat README.md && sleep 600");
    await window.quickPick.accept();
    await window.waitForTerminal("# two");
    await worktrees.waitForRow("In use by cat README.md");
    await window.screenshot("agents-team");
    await worktrees.chooseFromMenu("part-two", "Stop Commands and Agents");
    await window.waitForTerminal("exit code 143");
    await worktrees.waitForNoRow("In use by");

    await window.runCommand("Add wtask to the Terminal's PATH");
    await window.notifications.waitFor("New terminals have wtask");
    await worktrees.clickInline("part-one", "Open Terminal");
    await window.waitForTerminal(/^(?![^]*exit code)[^]*\S/);
    await window.typeInTerminal('clear; echo "in $WTASK_NAME"; wtask task show "$WTASK_TASK_ID"');
    await window.waitForTerminal(/in part-one[^]*#1 Part one/);

    await window.runCommand("MCP: List Servers");
    await window.quickPick.waitForItem("Worktree Tasks");
  });

  it("get a terminal with their own variables from another worktree's window, and can be named there", async () => {
    const main = makeRepository();
    const { path } = await wtaskJson(main, "create", "here");
    await wtaskJson(main, "create", "there");
    const window = await openEditor(path);
    const { worktrees } = await window.openViews();
    await worktrees.clickInline("there", "Open Terminal");
    await window.typeInTerminal('clear; echo "in $WTASK_NAME on $(git branch --show-current)"');
    await window.waitForTerminal("in there on wt/there");

    await worktrees.chooseFromMenu("there", "Start Agent…");
    await window.notifications.click("No coding agent was found", "Enter Its Command…");
    await window.quickPick.type(`printf "%s and %.20s" 'my agent'`);
    await window.quickPick.accept();
    await window.waitForTerminal("my agent and You are in an");
  });

  it("start on imported tasks, after setup, and show their state", async () => {
    const main = makeRepository();
    const subject = "Fix $(echo it) ${env:HOME}";
    write(main, {
      ".tasks/task_1.json": JSON.stringify({ id: 1, subject }),
      ".tasks/task_2.json": JSON.stringify({ id: 2, subject: "Write docs" }),
    });
    configure(main, {
      setup: ["sleep 2; touch .env"],
      agents: { asker: node(`fs.statSync(".env"); ${ASKER}`, "${prompt}"), other: ["other"] },
    });
    const window = await openEditor(main);
    await window.notifications.click("has tasks in its .tasks folder", "Import");
    const { worktrees, tasks } = await window.openViews();

    await tasks.select("#1", "#2");
    await tasks.chooseFromMenu("#2", "Start Agent…");
    await window.quickPick.choose("asker");
    await worktrees.waitForRow(/^fix-echo.*waiting for you/);
    await worktrees.waitForRow(/^write-docs.*waiting for you/);
    const ourTab = window.page.locator(
      '.activitybar [role=tab]:has(a[aria-label^="Worktree Tasks"])',
    );
    await ourTab.locator(".badge-content", { hasText: /^2$/ }).waitFor();
    await window.screenshot("agents-waiting");

    // An inline button acts on the whole selection.
    await (
      await tasks.row("#2")
    ).click({ position: { x: 60, y: 10 }, modifiers: ["ControlOrMeta"] });
    await tasks.clickInline("#1", "Start Agent…");
    await window.waitForTerminal(`Task #1: ${subject}`);
    await window.typeInTerminal("3");
    await worktrees.waitForRow(/^fix-echo.*asker failed/);
    await tasks.clickInline("#2", "Start Agent…");
    await window.waitForTerminal("Task #2");
    await window.typeInTerminal("0");
    await worktrees.waitForRow(/^write-docs.*asker finished/);
    assert.deepEqual((await wtaskJson(main, "status", "write-docs")).used_by, []);
  });
});
