// Takes the pictures of the README and the walkthrough from the installed .vsix.
// Every picture, in each theme, is also left in .cache/screenshots to look through.
// Name "tour", "busy" or "animation" to take only those.
import "../test/support/isolate-user";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { Editor, type EditorOptions } from "../test/editor/support/editor";
import { boardIn } from "../test/editor/ui/board-page";
import { temporaryFolder, write } from "../test/support/sandbox";
import { recordAnimation } from "./animation";
import { makeDemoRepository } from "./demo-repository";
import { makeBusyScene } from "./demo/busy";
import { moveMouseAway, waitForQuiet } from "./posing";
import { projectRoot, runScript } from "./project";

type Theme = NonNullable<EditorOptions["theme"]>;

const size = { width: 1100, height: 640 };
const areas = {
  pick: { x: 250, y: 6, width: 600, height: 222 },
  shortPick: { x: 250, y: 6, width: 600, height: 178 },
  sideBar: { x: 0, y: 30, width: 470, height: 310 },
  dialog: { x: 300, y: 157, width: 500, height: 326 },
};

runScript(async () => {
  const named = process.argv.slice(2);
  const isWanted = (part: string): boolean => named.length === 0 || named.includes(part);
  if (isWanted("tour")) {
    for (const theme of ["dark", "light"] as const) {
      await withEditor({ theme, size }, (editor) => tour(editor, theme));
    }
  }
  if (isWanted("busy")) await busyDay();
  if (isWanted("animation")) await withEditor({ size }, recordAnimation);
});

async function withEditor(
  options: EditorOptions,
  use: (editor: Editor) => Promise<void>,
): Promise<void> {
  const settings = {
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "editor.wordWrap": "on",
    "javascript.validate.enable": false,
  };
  const editor = await Editor.launch({ ...options, settings });
  try {
    await use(editor);
  } finally {
    await editor.close();
  }
}

/** The walkthrough's four pictures. */
async function tour(editor: Editor, theme: Theme): Promise<void> {
  const search = join(`${makeDemoRepository(temporaryFolder())}.worktrees`, "catalog-search");
  write(search, { ".env": "SHOP_CURRENCY=EUR\nSEARCH_KEY=local\n" });
  const window = await editor.open(search);
  const shoot = async (name: string, area: keyof typeof areas): Promise<void> => {
    await moveMouseAway(window);
    await window.screenshot(`${theme}-${name}`);
    const path = join(projectRoot, `media/walkthrough/${name}-${theme}.png`);
    await window.page.screenshot({ path, clip: areas[area] });
  };

  const { worktrees, tasks } = await window.openViews();
  await window.resizeSideBar(420);
  await window.openFile("src/search.js");
  await worktrees.expand("catalog-search");
  await worktrees.waitForRow(/^search\.js/);
  await tasks.waitForRow("Search the catalog");
  await waitForQuiet(window);
  await shoot("views", "sideBar");

  await window.runCommand("Enter Worktree");
  await window.quickPick.waitFor("Type what you want to do");
  await shoot("enter", "pick");
  await window.quickPick.cancel();

  await window.runCommand("Exit Worktree");
  await window.quickPick.waitFor("Exit #1");
  await shoot("exit", "shortPick");
  await window.quickPick.choose(/^Remove/);
  await window.dialog.waitFor();
  await shoot("remove", "dialog");
}

/** Eight busy worktrees in the side bar, at its default width, and on the board. */
async function busyDay(): Promise<void> {
  const scene = await makeBusyScene(temporaryFolder());
  try {
    for (const theme of ["dark", "light", "high-contrast"] as const) {
      await withEditor({ theme, size: { width: 1600, height: 900 } }, async (editor) => {
        const window = await editor.open(scene.main);
        const { worktrees } = await window.openViews();
        await worktrees.waitForRow(/onflicts with main/);
        await window.runCommand("Open Task Board");
        const { frame, card } = boardIn(window);
        await card("Ready to merge", "#8").waitFor();
        await frame.getByText("Checking for changes").first().waitFor({ state: "detached" });
        await moveMouseAway(window);
        const path = await window.screenshot(`${theme}-busy`);
        if (theme === "dark") copyFileSync(path, join(projectRoot, "docs/images/board.png"));
      });
    }
  } finally {
    await scene.stop();
  }
}
