import { join } from "node:path";
import type { Page } from "playwright-core";
import { checkoutCache } from "../../../scripts/project";
import type { Editor } from "./editor";
import { Dialog, Notifications } from "./messages";
import { QuickPick } from "./quick-pick";
import { Tree } from "./tree";
import { textsOf, until, untilOneMatches, type Text } from "./waiting";

/** One VS Code window, driven as a user would. Every method waits for what it needs. */
export class Window {
  readonly quickPick: QuickPick;
  readonly notifications: Notifications;
  readonly dialog: Dialog;

  constructor(
    readonly editor: Editor,
    readonly page: Page,
  ) {
    this.quickPick = new QuickPick(this);
    this.notifications = new Notifications(this);
    this.dialog = new Dialog(this);
  }

  /** The folder or `.code-workspace` file that is open. */
  get path() {
    const query = new URL(this.page.url()).searchParams;
    return query.get("folder") ?? query.get("workspace");
  }

  async ready() {
    await this.page.waitForFunction(
      `performance.getEntriesByName("code/didLoadExtensions").length > 0`,
    );
    await this.page.locator(".monaco-workbench .statusbar-item").first().waitFor();
    return this;
  }

  /** Adds to the editor's list of user actions, and makes this the window that the user is in. */
  async act(description: string) {
    // Done again any sooner, it would be the second half of a double click.
    if (
      /^(click|choose|run|press) /.test(description) &&
      this.editor.actions.slice(-4).includes(description)
    )
      await this.page.waitForTimeout(500);
    this.editor.actions.push(description);
    await this.page.bringToFront();
  }

  /** Runs a command from the palette, by any part of "Category: Title". Counts as one action. */
  async runCommand(title: string) {
    await this.act(`run ${title}`);
    await this.quickPick.search(`>${title}`, title);
  }

  async press(keys: string) {
    await this.act(`press ${keys}`);
    await this.page.keyboard.press(keys);
  }

  /** Does something that opens another window, and returns that window. */
  async newWindowAfter(action: () => Promise<unknown>) {
    const [page] = await Promise.all([this.editor.context.waitForEvent("page"), action()]);
    return new Window(this.editor, page).ready();
  }

  /** Does something that loads another folder in this window, or reloads it. */
  async navigatesAfter(action: () => Promise<unknown>) {
    await Promise.all([this.page.waitForEvent("domcontentloaded"), action()]);
    return this.ready();
  }

  /** By the command, which first stores the layout. The browser's own reload may lose it. */
  async reload() {
    // VS Code records its terminals 500 ms after a change. A page's timers fire in order.
    await this.page.evaluate("new Promise((resolve) => setTimeout(resolve, 500))");
    await this.navigatesAfter(() => this.runCommand("Developer: Reload Window"));
  }

  statusBarTexts() {
    return textsOf(this.page.locator(".statusbar-item:visible"));
  }

  /** Waits for a status bar item, and returns its whole text. */
  waitForStatusBar(text: Text) {
    return untilOneMatches(() => this.statusBarTexts(), text, "a status bar item");
  }

  async clickStatusBar(text: Text) {
    await this.act(`click ${text} in the status bar`);
    await this.page.locator(".statusbar-item", { hasText: text }).first().click();
  }

  /** Shows a container of the activity bar, unless it is showing. */
  async openViews(container = "Worktree Tasks") {
    const tab = this.page.locator(`.activitybar [role=tab]:has(a[aria-label^="${container}"])`);
    if ((await tab.getAttribute("aria-expanded")) !== "true") {
      await this.act(`open ${container}`);
      await tab.click();
      // Or the tab's tooltip would come to cover a row.
      await this.page.mouse.move(24, 450);
    }
    return { worktrees: this.tree("Worktrees"), tasks: this.tree("Tasks") };
  }

  /** The view with this title in the side bar. */
  tree(title: string) {
    return new Tree(this, title);
  }

  async resizeSideBar(width: number) {
    const box = await this.page.locator(".part.sidebar").boundingBox();
    const y = box.y + box.height / 3;
    await this.page.mouse.move(box.x + box.width, y);
    await this.page.mouse.down();
    await this.page.mouse.move(box.x + width, y, { steps: 4 });
    await this.page.mouse.up();
  }

  /** Opens a file by its path in the folder. */
  async openFile(path: string) {
    const name = path.split("/").at(-1);
    await this.act(`open ${path}`);
    await this.quickPick.search(path, name);
    await this.page.locator(`.monaco-editor.focused[data-uri$="${encodeURI(name)}"]`).waitFor();
  }

  /** Adds text at the end of the open file, and leaves it unsaved. */
  async typeInFile(text: string) {
    await this.act(`type ${text}`);
    await this.page.locator(".editor-group-container.active .view-lines").last().click();
    await this.page.keyboard.press(
      process.platform === "darwin" ? "Meta+ArrowDown" : "Control+End",
    );
    await this.page.keyboard.insertText(text);
    await this.unsavedTab.waitFor();
  }

  async save() {
    await this.press("ControlOrMeta+S");
    await this.unsavedTab.waitFor({ state: "detached" });
  }

  private get unsavedTab() {
    return this.page.locator(".editor-group-container.active .tab.active.dirty");
  }

  tabTitles() {
    return textsOf(this.page.locator(".tabs-container .tab"));
  }

  /** Types a line into the terminal that is showing. */
  async typeInTerminal(line: string) {
    await this.act(`type ${line}`);
    await this.waitForTerminal(/\S/);
    await this.page.locator(".xterm:visible textarea").last().focus();
    await this.page.keyboard.type(`${line}\n`);
  }

  /** Waits for text on the terminal's screen, and returns the screen. */
  waitForTerminal(text: Text) {
    const rows = this.page.locator(".xterm:visible .xterm-rows > div");
    return untilOneMatches(async () => [(await textsOf(rows)).join("\n")], text, "a terminal");
  }

  /** Leaves Restricted Mode by trusting the folder, or its parent. Counts as no action. */
  async trust(what: "folder" | "parent" = "folder") {
    const restricted = this.page.locator('[id="status.workspaceTrust"]');
    await restricted.click();
    const name = what === "folder" ? /^Trust(?! Parent)/ : /^Trust Parent/;
    const trustEditor = this.page.locator(".workspace-trust-editor");
    await trustEditor.getByRole("button", { name }).click();
    await restricted.waitFor({ state: "hidden" });
    await this.page.getByRole("button", { name: "Close Modal Editor" }).click();
    await trustEditor.waitFor({ state: "hidden" });
  }

  /** Saves a picture as .cache/screenshots/NAME.png, or at a path ending in .png. Returns the path. */
  async screenshot(name: string) {
    const path = name.endsWith(".png") ? name : join(checkoutCache("screenshots"), `${name}.png`);
    await this.page.screenshot({ path });
    return path;
  }

  /** Closes the window as a user would, so that its extensions are shut down. */
  async close() {
    this.page.once("dialog", (dialog) => void dialog.accept());
    await this.page.close({ runBeforeUnload: true });
    await until(async () => this.page.isClosed(), Boolean, "the window close");
  }
}
