import { crowd, KEPT_NAMES } from "../../core/whole/crowd";
import { makeRepository } from "../../support/sandbox";
import { openEditor } from "../support/open-editor";

describe("a window among 32 processes", () => {
  it("never fails the user's git, and shows the outcome", async function () {
    this.timeout(900_000);
    const main = makeRepository();
    const window = await openEditor(main, { size: { width: 1280, height: 1200 } });
    const { worktrees, tasks } = await window.openViews();
    await worktrees.waitForWelcome("Start something new");

    await crowd(main, [main]);

    await worktrees.waitForRow(`Kept ${KEPT_NAMES.length}`);
    await worktrees.waitForRow(`Removed ${KEPT_NAMES.length}`);
    await tasks.waitForRow("Completed 32");
  });
});
