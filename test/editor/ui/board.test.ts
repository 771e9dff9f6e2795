import assert from "node:assert/strict";
import { makeScenario } from "../../core/integration/scenario";
import { commit, eventually, read, write } from "../../support/sandbox";
import { openEditor } from "../support/open-editor";
import { boardIn } from "./board-page";

describe("the task board", () => {
  it("adds and edits tasks, keeps their text as text, and loses no draft", async () => {
    const { main, manager } = await makeScenario();
    const window = await openEditor(main);
    const { frame, card } = boardIn(window);
    await window.openViews();
    await window.runCommand("Open Task Board");
    const [subject, description] = ["Subject", "Description"].map((it) => frame.getByLabel(it));
    const save = () => frame.getByRole("button", { name: "Save" }).click();

    await frame.getByRole("button", { name: "Add Task" }).click();
    await description.fill("One\nTwo");
    await save();
    await frame.getByRole("alert").getByText("A task needs a subject.").waitFor();
    const markup = '<img src="x"> $(zap) [a](command:b)';
    await subject.fill(markup);
    await subject.press("Enter");
    await card("To do", "#1").getByText(markup).waitFor();
    assert.equal(await frame.locator("img").count(), 0);
    assert.equal(manager.tasks.get(1).description, "One\nTwo");

    await card("To do", "#1").press("F2");
    await description.fill("Mine");
    await window.openFile("a.txt");
    await manager.tasks.edit(1, { subject: "Renamed", description: "Theirs" });
    await window.runCommand("Open Task Board");
    await save();
    await frame.getByText("Someone has changed this task meanwhile.").waitFor();
    assert.equal(manager.tasks.get(1).description, "Theirs");
    await save();
    await card("To do", "#1 Renamed").getByText("Mine").waitFor();
  });

  it("follows work with the side bar closed, and merges it by keyboard", async () => {
    const { main, manager, edited } = await makeScenario();
    const path = await edited("one", { "b.txt": "b\n" });
    await manager.tasks.add({ subject: "Later", blockedBy: [1] });
    const window = await openEditor(main);
    const { frame, card } = boardIn(window);
    await window.openViews();
    // In this order: the board takes the focus as it loads, which would close the palette.
    await window.runCommand("Close Primary Side Bar");
    await window.runCommand("Open Task Board");

    await card("To do", "#2 Later").getByText("waits for #1 Do one").waitFor();
    await card("In progress", "#1")
      .getByText(/1 file \+1\s/)
      .waitFor();
    write(path, { "b.txt": "b\nc\n" });
    await card("In progress", "#1")
      .getByText(/1 file \+2\s/)
      .waitFor();
    await manager.agents.report("one", "waiting");
    await frame.getByRole("status").getByText("Needs you: #1 Do one").waitFor();

    await card("To do", "#2").press("ArrowRight");
    await card("Needs you", "#1").and(frame.locator(":focus")).waitFor();
    commit(path, {});
    await manager.agents.report("one", "finished");
    await card("Ready to merge", "#1").and(frame.locator(":focus")).waitFor();
    await window.press("Enter");
    await window.quickPick.choose("Squash");
    await eventually(() => manager.tasks.get(1).integration);
    assert.equal(read(main, "b.txt"), "b\nc\n");
  });
});
