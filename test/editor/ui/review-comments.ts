import type { Window } from "../support/window";
import { textsOf, until, untilOneMatches } from "../support/waiting";

/** The comment threads of an open review. */
export class ReviewComments {
  constructor(private readonly window: Window) {}

  /** Comments on the first line with this code, on the worktree's side of a diff. */
  async write(code: string, text: string, button: "Add Comment" | "Send to Agent" = "Add Comment") {
    const { page } = this.window;
    await this.window.act(`comment on ${code}`);
    const editor = page
      .locator(
        '.monaco-editor[data-uri]:not([data-uri^="worktree-tasks"], [data-uri*="%22worktree-tasks%3A"])',
      )
      .filter({ has: page.locator(".view-line", { hasText: code }) })
      .last();
    const line = editor.locator(".view-lines:not(.line-delete) > .view-line", { hasText: code });
    // The mark in the margin comes once the extension has said which lines take comments.
    await editor.locator(".comment-range-glyph").first().waitFor({ state: "attached" });
    // The plus follows the mouse's moves, and goes whenever the diff or the margin is drawn anew.
    const clickPlus = async () => {
      await page.mouse.move(0, 0);
      await line.first().hover({ position: { x: 4, y: 4 } });
      return editor
        .locator(".comment-range-glyph.line-hover")
        .click({ timeout: 5000 })
        .then(
          () => true,
          () => page.locator(".comment-form-container:visible").count(),
        );
    };
    await until(clickPlus, Boolean, "the plus in the margin");
    const form = page.locator(".review-widget .comment-form-container:visible");
    await form.locator(".monaco-editor").click();
    await page.keyboard.insertText(text);
    await form.locator(".monaco-button:not(.disabled)").first().waitFor();
    await form.getByRole("button", { name: button }).click();
    if (button === "Add Comment") await this.waitFor(text);
    else await form.waitFor({ state: "hidden" });
  }

  texts() {
    return textsOf(this.window.page.locator(".review-widget .review-comment .comment-body"));
  }

  waitFor(text: string) {
    return untilOneMatches(() => this.texts(), text, "a comment");
  }

  /** Sends all of the worktree's comments with a thread's button. */
  async send() {
    await this.window.act("click Send to Agent");
    await this.window.page
      .locator('.review-widget .head [aria-label^="Send to Agent"]')
      .first()
      .click();
    await until(
      () => this.texts(),
      (texts) => texts.length === 0,
      "the comments go",
    );
  }
}
