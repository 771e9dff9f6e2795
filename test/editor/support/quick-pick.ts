import type { Locator } from "playwright-core";
import { matches, textsOf, until, untilOneMatches, type Text } from "./waiting";
import type { Window } from "./window";

/** The quick pick or input box at the top of the window. */
export class QuickPick {
  constructor(private readonly window: Window) {}

  get widget() {
    return this.window.page.locator(".quick-input-widget:visible");
  }

  private get input() {
    return this.widget.locator(".quick-input-box input");
  }

  private get rows() {
    return this.widget.locator(".quick-input-list .monaco-list-row");
  }

  /** Waits until it shows this title, placeholder or prompt. */
  async waitFor(text: Text) {
    const read = async () => [
      ...(await textsOf(this.widget.locator(".quick-input-title, .quick-input-message"))),
      ...(await this.input.evaluateAll((all: HTMLInputElement[]) => all.map((i) => i.placeholder))),
    ];
    return untilOneMatches(read, text, "a quick pick");
  }

  /** The rows in sight now, each as "label description detail". */
  items() {
    return describeRows(this.rows);
  }

  waitForItem(text: Text) {
    return untilOneMatches(() => this.items(), text, "a quick pick row");
  }

  /** Replaces what is in the box. */
  async type(text: string) {
    await this.window.act(`type ${text}`);
    await this.input.fill(text);
  }

  /** Presses Enter. If a row is named, first waits until that row is the highlighted one. */
  async accept(highlighted?: Text) {
    if (highlighted) {
      const focused = this.rows.and(this.widget.locator(".focused"));
      await untilOneMatches(() => describeRows(focused), highlighted, "a highlighted row");
    }
    await this.window.act("press Enter");
    await this.input.press("Enter");
  }

  /** Clicks a row. Where several can be chosen, that ticks it. */
  async choose(text: Text) {
    await this.window.act(`choose ${text}`);
    await (await this.row(text)).click();
  }

  /** Clicks a button of the title bar, or of a row, by its tooltip. */
  async clickButton(name: Text, rowText?: Text) {
    await this.window.act(`click ${name}`);
    const scope = rowText ? await this.row(rowText) : this.widget;
    if (rowText) await scope.hover();
    await scope.getByRole("button", { name }).first().click();
  }

  async cancel() {
    await this.window.press("Escape");
    await this.widget.waitFor({ state: "hidden" });
  }

  /** Finds a command or file in Quick Open and takes it. Counts as no action. */
  async search(query: string, label: string) {
    const row = this.rows.filter({ hasText: label }).first();
    // The list is not refreshed when a command becomes available, so ask again until it is there.
    let timeout = 500;
    const ask = async () => {
      // Soon at first, as context keys arrive within moments; then with time for a busy machine.
      timeout = Math.min(timeout * 2, 8000);
      await this.window.page.keyboard.press("F1");
      await this.input
        .fill(query, { timeout: 5000 })
        .then(() => row.waitFor({ timeout }))
        .catch(() => this.window.page.keyboard.press("Escape"));
      return this.items();
    };
    await until(ask, (items) => items.some((item) => matches(item, label)), `${label} on offer`);
    const exact = this.rows.filter({
      has: this.window.page.locator(".label-name").getByText(label, { exact: true }),
    });
    await ((await exact.count()) > 0 ? exact.first() : row).click();
    // Whatever opens next uses the same widget, and must not be taken for this list.
    const typed = () =>
      this.input
        .evaluateAll((all: HTMLInputElement[]) => all.map((input) => input.value))
        .catch(() => []); // The command may have loaded another folder.
    await until(typed, (values) => !values.includes(query), "Quick Open close");
  }

  private async row(text: Text) {
    const isWanted = (item: string) => matches(item, text);
    const items = await until(
      () => this.items(),
      (items) => items.some(isWanted),
      `a quick pick row with ${text}`,
    );
    return this.rows.nth(items.findIndex(isWanted));
  }
}

function describeRows(rows: Locator) {
  return rows.evaluateAll((all) =>
    all.map((row) =>
      [...row.querySelectorAll<HTMLElement>(".label-name, .label-description")]
        .filter((part) => part.checkVisibility())
        .map((part) => part.textContent)
        .join(" ")
        .replace(/\s+/g, " ")
        .trim(),
    ),
  );
}
