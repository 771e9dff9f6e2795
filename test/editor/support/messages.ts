import { textsOf, untilOneMatches, type Text } from "./waiting";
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

  /** Waits for a notification, and returns its whole message. */
  waitFor(text: Text) {
    return untilOneMatches(() => this.texts(), text, "a notification");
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
