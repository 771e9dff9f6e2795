// Records the README's animation from the installed .vsix: a hotfix, from Enter to its merge.
import { join } from "node:path";
import sharp from "sharp";
import type { Editor } from "../test/editor/support/editor";
import type { Window } from "../test/editor/support/window";
import { git, temporaryFolder } from "../test/support/sandbox";
import { makeDemoRepository } from "./demo-repository";
import { moveMouseAway, waitForQuiet } from "./posing";
import { projectRoot } from "./project";

interface Frame {
  picture: Buffer;
  milliseconds: number;
}

export async function recordAnimation(editor: Editor): Promise<void> {
  const frames: Frame[] = [];
  const hold = async (window: Window, milliseconds: number): Promise<void> => {
    await moveMouseAway(window);
    frames.push({ picture: await window.page.screenshot(), milliseconds });
  };

  const main = makeDemoRepository(temporaryFolder());
  const window = await editor.open(main);
  const { worktrees } = await window.openViews();
  await window.openFile("src/cart.js");
  await worktrees.waitForRow(/^coupons ↑1/);
  await waitForQuiet(window);
  await hold(window, 1500);

  await window.runCommand("Enter Worktree");
  await window.quickPick.waitFor("Type what you want to do");
  await hold(window, 1200);
  for (const typed of ["Fi", "Fix", "Fix lo", "Fix login"]) {
    await window.quickPick.type(typed);
    await window.quickPick.waitForItem("New task from main");
    await hold(window, typed === "Fix login" ? 1500 : 200);
  }
  const hotfix = await window.newWindowAfter(() => window.quickPick.accept("New task from main"));
  await hotfix.waitForStatusBar("Fix login");
  await hotfix.openFile("src/login.js");
  await waitForQuiet(hotfix);
  await hold(hotfix, 1500);

  await hotfix.typeInFile("\nexport const normalized = (email) => email.toLowerCase();\n");
  await hotfix.save();
  await hotfix.waitForStatusBar("●1");
  await hold(hotfix, 1500);
  git(hotfix.path, "commit", "-am", "Ignore the case of an address");
  await hotfix.waitForStatusBar("↑1");
  await hold(hotfix, 1000);

  await hotfix.runCommand("Exit Worktree");
  await hotfix.quickPick.waitForItem("Merge into main and Remove");
  await hotfix.page.keyboard.press("ArrowUp");
  await hold(hotfix, 2500);
  await hotfix.navigatesAfter(() => hotfix.quickPick.accept("Merge into main and Remove"));
  await hotfix.notifications.waitFor(/fix-login|Fix login/);
  await (await hotfix.openViews()).worktrees.waitForRow(/^coupons ↑1/);
  await hold(hotfix, 3500);

  const pictures = frames.map(({ picture }) => picture);
  await sharp(pictures, { join: { animated: true } })
    .gif({ delay: frames.map(({ milliseconds }) => milliseconds), dither: 0 })
    .toFile(join(projectRoot, "docs/images/hotfix.gif"));
}
