import assert from "node:assert/strict";
import { makeRepository, write } from "../../support/sandbox";
import { wtaskJson } from "../../support/wtask";
import { openEditor } from "../support/open-editor";

describe("the editor in Simplified Chinese", () => {
  it("translates the manifest, the views and what the core says", async () => {
    const main = makeRepository();
    await wtaskJson(main, "task", "add", "修复登录问题");
    const { path } = await wtaskJson(main, "create", "--task", "1");
    write(path, { "notes.txt": "草稿" });

    const window = await openEditor(main, { language: "zh-cn" });
    await window.waitForStatusBar("1 个工作树");
    await window.openViews();
    const worktrees = window.tree("工作树");
    await worktrees.waitForRow("使用中 1");
    await window.tree("任务").waitForRow("#1 修复登录问题");

    await worktrees.chooseFromMenu("task-1", "移除…");
    const dialog = window.page.locator(".monaco-dialog-box");
    await dialog.getByRole("button", { name: "仍然移除" }).waitFor();
    assert.match(await dialog.innerText(), /“task-1”中有别处没有的内容。\s+1 个新文件未提交。/);
    await window.screenshot("chinese");
  });
});
