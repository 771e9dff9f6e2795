import { existsSync } from "node:fs";
import type { Browser, BrowserContext } from "playwright-core";
import { vsixPath } from "../../../scripts/project";
import { launchBrowser } from "../../../scripts/vscode/browser";
import { startCodeServer, type CodeServer } from "../../../scripts/vscode/code-server";
import type { Settings } from "../../../scripts/vscode/profile";
import { patienceMs, until } from "./waiting";
import { Window } from "./window";

export interface EditorOptions {
  /** Turns workspace trust on, so that folders open in Restricted Mode. */
  workspaceTrust?: boolean;
  theme?: keyof typeof themes;
  /** The language of extensions, such as "zh-cn". VS Code's own text stays English. */
  language?: string;
  settings?: Settings;
  /** Added to the environment of extensions and terminals. */
  env?: Record<string, string>;
  size?: { width: number; height: number };
  /** Device pixels to a CSS pixel: 2 gives sharp screenshots. */
  scale?: number;
  vsix?: string;
}

const themes = {
  dark: "Dark Modern",
  light: "Light Modern",
  "high-contrast": "Default High Contrast",
};

const drivableSettings: Settings = {
  "window.dialogStyle": "custom",
  "files.autoSave": "off",
  "editor.autoClosingBrackets": "never",
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "terminal.integrated.gpuAcceleration": "off",
  "workbench.reduceMotion": "on",
  "security.workspace.trust.startupPrompt": "never",
};

/** Real VS Code with the packaged extension installed, a new profile, and any number of windows. */
export class Editor {
  static readonly running = new Set<Editor>();

  /** What the user has done in all windows: each command, shortcut, click, typed text and Enter. */
  readonly actions: string[] = [];

  private constructor(
    readonly server: CodeServer,
    private readonly browser: Browser,
    readonly context: BrowserContext,
  ) {}

  static async launch(options: EditorOptions = {}) {
    const vsix = options.vsix ?? vsixPath;
    if (!existsSync(vsix)) throw new Error(`${vsix} is missing. Run "npm run package" first.`);
    const server = await startCodeServer({
      extensions: [vsix],
      workspaceTrust: options.workspaceTrust,
      env: options.env,
      settings: {
        ...drivableSettings,
        "workbench.colorTheme": themes[options.theme ?? "dark"],
        ...options.settings,
      },
    });
    const browser = await launchBrowser();
    const context = await browser.newContext({
      viewport: options.size ?? { width: 1280, height: 800 },
      deviceScaleFactor: options.scale,
      locale: "en-US",
      permissions: ["clipboard-read", "clipboard-write"],
    });
    context.setDefaultTimeout(patienceMs);
    if (options.language) {
      await context.addInitScript(`_VSCODE_NLS_LANGUAGE = ${JSON.stringify(options.language)}`);
    }
    const editor = new Editor(server, browser, context);
    Editor.running.add(editor);
    return editor;
  }

  /** Opens a window on a folder or a `.code-workspace` file, or an empty one. */
  async open(path?: string) {
    const page = await this.context.newPage();
    await page.goto(this.server.urlOf(path), { waitUntil: "commit" });
    const window = await new Window(this, page).ready();
    if (path?.endsWith(".code-workspace")) await loadFolders(window);
    return window;
  }

  get windows() {
    return this.context.pages().map((page) => new Window(this, page));
  }

  async close() {
    Editor.running.delete(this);
    await this.browser.close();
    await this.server.stop();
  }
}

/** In a browser, VS Code now and then starts on a workspace file without reading it, and stays so. */
async function loadFolders(window: Window) {
  const folder = window.page.locator(".explorer-folders-view [role=treeitem]").first();
  const isLoaded = async () => {
    const loaded = await folder.waitFor({ timeout: 10_000 }).then(
      () => true,
      () => false,
    );
    if (!loaded) await window.navigatesAfter(() => window.page.reload());
    return loaded;
  };
  await until(isLoaded, Boolean, "the workspace's folders");
}
