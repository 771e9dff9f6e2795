// Takes the pictures of the README and the walkthrough from the installed .vsix.
// The whole tour, in both themes, is left in .cache/screenshots to look through.
import "../test/support/isolate-user";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { Editor } from "../test/editor/support/editor";
import { until } from "../test/editor/support/waiting";
import type { Window } from "../test/editor/support/window";
import { read, temporaryFolder, write } from "../test/support/sandbox";
import { makeDemoRepository } from "./demo-repository";
import { projectRoot, runScript } from "./project";

type Theme = "dark" | "light";

const size = { width: 1100, height: 640 };
const areas = {
  whole: { x: 0, y: 0, ...size },
  pick: { x: 250, y: 6, width: 600, height: 222 },
  sideBar: { x: 0, y: 30, width: 470, height: 310 },
  dialog: { x: 300, y: 157, width: 500, height: 326 },
};

runScript(async () => {
  for (const theme of ["dark", "light"] as const) {
    const editor = await Editor.launch({
      theme,
      size,
      settings: {
        "workbench.secondarySideBar.defaultVisibility": "hidden",
        "editor.wordWrap": "on",
        "javascript.validate.enable": false,
      },
    });
    try {
      await tour(editor, theme);
    } finally {
      await editor.close();
    }
  }
});

async function tour(editor: Editor, theme: Theme): Promise<void> {
  const main = makeDemoRepository(temporaryFolder());
  const [search, coupons] = ["catalog-search", "coupons"].map((name) =>
    join(`${main}.worktrees`, name),
  );
  write(search, { ".env": "SHOP_CURRENCY=EUR\nSEARCH_KEY=local\n" });
  const window = await editor.open(search);
  const shoot = (name: string, area?: keyof typeof areas) => save(window, theme, name, area);

  const { worktrees, tasks } = await window.openViews();
  await window.resizeSideBar(420);
  await window.openFile("src/search.js");
  for (const row of ["Kept", "Removed", "catalog-search"]) await worktrees.expand(row);
  await worktrees.waitForRow(/^search\.js/);
  await tasks.waitForRow("Email a receipt");
  await until(
    () => window.statusBarTexts(),
    (texts) => !/Analyzing/.test(texts.join()),
  );
  await shoot("overview", "whole");
  await shoot("views", "sideBar");

  await window.runCommand("Enter Worktree");
  await window.quickPick.waitFor("Type what you want to do");
  await shoot("enter", "pick");
  await window.quickPick.type("Fix login");
  await shoot("enter-typed");
  await window.quickPick.cancel();

  await window.runCommand("Exit Worktree");
  await window.quickPick.waitFor("Exit #1");
  await shoot("exit", "pick");
  await window.quickPick.choose(/^Remove/);
  await window.dialog.waitFor();
  await shoot("remove", "dialog");
  await window.dialog.click("Cancel");

  for (const [command, waitsFor] of [
    ["Clean Up Worktrees", "coupons"],
    ["New Worktree From", "Pull Request"],
    ["Worktree Tasks: Integrate", "Squash"],
  ]) {
    await window.runCommand(command);
    await window.quickPick.waitForItem(waitsFor);
    await shoot(command.toLowerCase().replace(/\W+/g, "-"));
    await window.quickPick.cancel();
  }

  write(search, { "src/cart.js": `${read(main, "src/cart.js")}\nexport const limit = 20;\n` });
  write(coupons, { "NOTES.md": "Ask about rounding.\n" });
  await window.waitForStatusBar("conflicts with");
  await window.resizeSideBar(200);
  await worktrees.openMenu("coupons");
  await shoot("narrow");
}

const README_PICTURES = ["overview", "enter", "remove"];
const WALKTHROUGH_PICTURES = ["enter", "views", "exit", "remove"];

async function save(window: Window, theme: Theme, name: string, area?: keyof typeof areas) {
  await window.page.mouse.move(size.width - 20, size.height - 80);
  await until(
    () => window.notifications.texts(),
    (texts) => texts.length === 0,
  );
  await window.screenshot(`${theme}-${name}`);
  const paths = [
    ...(theme === "dark" && README_PICTURES.includes(name) ? [`docs/images/${name}.png`] : []),
    ...(WALKTHROUGH_PICTURES.includes(name) ? [`media/walkthrough/${name}-${theme}.png`] : []),
  ];
  for (const path of paths.map((it) => join(projectRoot, it))) {
    mkdirSync(dirname(path), { recursive: true });
    await window.page.screenshot({ path, clip: area && areas[area] });
  }
}
