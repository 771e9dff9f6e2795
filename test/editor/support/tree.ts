import { matches, textsOf, until, untilOneMatches, type Text } from "./waiting";
import type { Window } from "./window";

/**
 * A view in the side bar. A row is named by its worktree, its label, or any text that it shows.
 * Its whole text is "name description · spoken", as it has room for little of what it says aloud.
 */
export class Tree {
  constructor(
    private readonly window: Window,
    private readonly title: string,
  ) {}

  get pane() {
    const { page } = this.window;
    const heading = page.locator(".pane-header .title").getByText(this.title, { exact: true });
    return page.locator(".part.sidebar .pane", { has: heading });
  }

  /** The text of each row, top to bottom. */
  async rows() {
    return (await this.read()).map((row) => row.text);
  }

  /** Waits for a row, and returns its whole text. */
  waitForRow(text: Text) {
    return untilOneMatches(() => this.rows(), text, `a row in ${this.title}`);
  }

  async waitForNoRow(text: Text) {
    const isGone = (rows: string[]) => !rows.some((row) => matches(row, text));
    await until(() => this.rows(), isGone, `${text} leave ${this.title}`);
  }

  /** Waits for the text of an empty view, and returns all of it. */
  waitForWelcome(text: Text) {
    const welcome = this.pane.locator(".welcome-view-content:visible");
    return untilOneMatches(() => textsOf(welcome), text, `a welcome in ${this.title}`);
  }

  async row(text: Text) {
    const find = (rows: Awaited<ReturnType<Tree["read"]>>) =>
      rows.find((row) => row.name === text) ??
      rows.find((row) => matches(row.label, text)) ??
      rows.find((row) => matches(row.shown, text));
    const rows = await until(() => this.read(), find, `${text} in ${this.title}`);
    const { index, label } = find(rows);
    if (rows.filter((row) => row.label === label).length > 1) {
      return this.pane.locator(`[role=treeitem][data-index="${index}"]`);
    }
    // By its label, it is still found if the rows above it change meanwhile.
    const name = this.window.page.locator(".label-name").getByText(label, { exact: true });
    return this.pane.locator("[role=treeitem]:visible", { has: name });
  }

  /** Once its state is read: a row that is redrawn between the press and the release gets no click. */
  async click(text: Text) {
    const description = (await this.row(text)).locator(".label-description");
    await until(
      () => textsOf(description),
      ([it = ""]) => !it.startsWith("…"),
      `the state of ${text}`,
    );
    await this.window.act(`click ${text}`);
    await (await this.row(text)).click({ position: onLabel });
  }

  /** Waits for the row to have something to show, as a click on any other would open it. */
  async expand(text: Text) {
    const row = await this.row(text);
    const state = () => row.getAttribute("aria-expanded");
    if ((await until(state, Boolean, `${text} become expandable`)) === "true") return;
    await this.window.act(`expand ${text}`);
    // A row that is redrawn between the press and the release gets no click.
    const isExpanded = async () => {
      if ((await state()) === "false") await row.locator(".monaco-tl-twistie").click();
      return (await state()) === "true";
    };
    await until(isExpanded, Boolean, `${text} expand`);
  }

  /** Adds the rows to the selection, without running what a plain click would. */
  async select(...texts: Text[]) {
    for (const text of texts) {
      const row = await this.row(text);
      if ((await row.getAttribute("aria-selected")) === "true") continue;
      await this.window.act(`select ${text}`);
      await row.click({ position: onLabel, modifiers: ["ControlOrMeta"] });
    }
  }

  /** Right-clicks a row, and returns the menu's entries. The menu stays open. */
  async openMenu(text: Text) {
    await this.window.act(`right-click ${text}`);
    await (await this.row(text)).click({ position: onLabel, button: "right" });
    await this.menuEntries.first().waitFor();
    return textsOf(this.menuEntries);
  }

  /** Opens the submenu of the menu that is open, and returns its entries: none if it has none. */
  async openSubmenu() {
    const opener = this.window.page.locator(".monaco-menu .monaco-submenu-item");
    if ((await opener.count()) === 0) return [];
    await this.window.act("open the submenu");
    // A menu can close by itself, and then its submenu never comes.
    const look = async () => {
      await opener.hover({ timeout: 5000 }).catch(() => undefined);
      return { entries: await textsOf(this.submenuEntries), isOpen: (await opener.count()) > 0 };
    };
    const isOver = (it: Awaited<ReturnType<typeof look>>) => it.entries.length > 0 || !it.isOpen;
    return (await until(look, isOver, "the submenu")).entries;
  }

  async closeMenu() {
    const close = async () => {
      if ((await this.menuEntries.count()) > 0) await this.window.page.keyboard.press("Escape");
      return this.menuEntries.count();
    };
    await until(close, (count) => count === 0, "the menu close");
  }

  /** Takes an entry of a row's menu, or of its submenu, which counts as one more action. */
  async chooseFromMenu(text: Text, entry: string) {
    const { actions } = this.window.editor;
    const before = actions.length;
    // An open menu is not refreshed when an entry comes to apply, so open it until it is there.
    const look = async () => {
      await this.closeMenu();
      actions.length = before;
      const top = await this.openMenu(text);
      return { top, below: top.includes(entry) ? [] : await this.openSubmenu() };
    };
    const { top, below } = await until(
      look,
      (it) => [...it.top, ...it.below].includes(entry),
      `${entry} in the menu of ${text}`,
    );
    await this.window.act(`choose ${entry}`);
    const found = top.includes(entry)
      ? this.menuEntries.nth(top.indexOf(entry))
      : this.submenuEntries.nth(below.indexOf(entry));
    // A new menu ignores the mouse button for a moment, but not the keyboard.
    await found.hover();
    await this.window.page.keyboard.press("Enter");
  }

  /** Clicks a row's inline button, by its tooltip. */
  async clickInline(text: Text, name: Text) {
    await this.window.act(`click ${name}`);
    const row = await this.row(text);
    await row.hover({ position: onLabel });
    await row.getByRole("button", { name }).first().click();
  }

  /** Clicks a button in the view's title or its welcome text. */
  async clickButton(name: Text) {
    await this.window.act(`click ${name}`);
    await this.pane.locator(".pane-header").hover();
    await this.pane.getByRole("button", { name }).first().click();
  }

  /** Hovers over a row, and returns its tooltip. */
  async tooltip(text: Text) {
    await (await this.row(text)).hover({ position: onLabel });
    const hover = this.window.page.locator(".monaco-hover:visible");
    return untilOneMatches(() => textsOf(hover), /^(?!Loading)\S/, "a tooltip");
  }

  private get menuEntries() {
    return this.window.page.locator(`.monaco-menu ${menuEntry}`);
  }

  private get submenuEntries() {
    return this.window.page.locator(`.monaco-submenu ${menuEntry}`);
  }

  /** The list reuses its elements, so their order in the page is not the order on screen. */
  private async read() {
    const rows = await this.pane.locator("[role=treeitem]:visible").evaluateAll((elements) =>
      elements.map((row) => ({
        index: Number(row.dataset.index),
        label: row.querySelector(".label-name")?.textContent ?? "",
        spoken: row.getAttribute("aria-label") ?? "",
        description: row.querySelector(".label-description")?.textContent ?? "",
      })),
    );
    return rows
      .sort((a, b) => a.index - b.index)
      .map(({ index, label, description, spoken }) => {
        const name = /, (?:Worktree: |工作树：)([^,]+)/.exec(spoken)?.[1] ?? label;
        const shown = `${name} ${description}`.trim();
        return {
          index,
          label,
          name,
          shown,
          text: spoken.trim() === name ? shown : `${shown} · ${spoken}`,
        };
      });
  }
}

/** Right of the twistie and left of the inline buttons. */
const onLabel = { x: 70, y: 11 };

const menuEntry = ".action-menu-item .action-label:not(.separator)";
