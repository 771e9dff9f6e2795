// The way in for mocha tests. Importing it adds hooks that close editors and photograph failures.
import { Editor, type EditorOptions } from "./editor";

const testTimeLimitMs = 10 * 60_000;

/**
 * Starts VS Code and opens a window on the path. Opened in a test, it closes when that test ends.
 * Opened in `before`, it serves the suite, which closes it with `window.editor.close()` in `after`.
 */
export async function openEditor(path?: string, options?: EditorOptions) {
  const editor = await Editor.launch(options);
  return editor.open(path);
}

let openBeforeTest = new Set<Editor>();

before(function () {
  allowTime(this.test.parent);
});

beforeEach(() => {
  openBeforeTest = new Set(Editor.running);
});

afterEach(async function () {
  for (const editor of Editor.running) {
    if (this.currentTest.isFailed()) await photograph(editor, this.currentTest.fullTitle());
    if (!openBeforeTest.has(editor)) await editor.close();
  }
});

after(async () => {
  for (const editor of Editor.running) await editor.close();
});

/** Each step has its own time limit, and its failure says more than mocha's would. */
function allowTime(suite: Mocha.Suite) {
  const hooks = ["beforeAll", "beforeEach", "afterEach", "afterAll"].flatMap(
    (kind): Mocha.Hook[] => suite[`_${kind}`],
  );
  for (const runnable of [...suite.tests, ...hooks]) {
    if (runnable.timeout() < testTimeLimitMs) runnable.timeout(testTimeLimitMs);
  }
  suite.suites.forEach(allowTime);
}

async function photograph(editor: Editor, title: string) {
  for (const [index, window] of editor.windows.entries()) {
    const name = `failed-${title.replace(/\W+/g, "-").slice(0, 120)}-${index + 1}`;
    console.log(`      Screenshot: ${await window.screenshot(name).catch(String)}`);
  }
}
