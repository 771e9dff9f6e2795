import { patienceMs, textsOf, untilOneMatches, type Text } from "./waiting";
import type { Window } from "./window";

/** The notifications in the corner of the window. */
export class Notifications {
  constructor(private readonly window: Window) {}

  private get toasts() {
    return this.window.page.locator(".notification-list-item:visible");
  }

  texts() {
    return textsOf(this.toasts.locator(".notification-list-item-message"));
  }

  /**
   * Waits for a notification, and returns its whole message. VS Code shows only three at a time,
   * hides them after ten seconds, and skips the fourth of a burst. So if none comes for long, this
   * looks under the bell, as a user would.
   */
  waitFor(text: Text) {
    let bellDue = Date.now() + patienceMs / 2;
    const read = async () => {
      if (Date.now() > bellDue && !(await this.list.isVisible())) {
        bellDue = Infinity;
        await this.window.page.locator('[id="status.notifications"]').click();
      }
      return this.texts();
    };
    return untilOneMatches(read, text, "a notification");
  }

  private get list() {
    return this.window.page.locator(".notifications-center.visible");
  }

  async click(text: Text, button: string) {
    const toast = this.toasts.filter({ hasText: await this.waitFor(text) });
    await this.window.act(`click ${button}`);
    await toast.getByRole("button", { name: button, exact: true }).first().click();
  }
}

/** The modal dialog. */
export class Dialog {
  constructor(private readonly window: Window) {}

  get box() {
    return this.window.page.locator(".monaco-dialog-box");
  }

  /** Waits for the dialog, and returns its message and detail. */
  waitFor(text: Text = "") {
    const message = this.box.locator(".dialog-message-container");
    return untilOneMatches(() => textsOf(message), text, "a dialog");
  }

  async buttons() {
    await this.box.waitFor();
    return textsOf(this.box.locator(".dialog-buttons .monaco-button"));
  }

  async click(button: string) {
    await this.window.act(`click ${button}`);
    await this.box.getByRole("button", { name: button, exact: true }).click();
  }
}
