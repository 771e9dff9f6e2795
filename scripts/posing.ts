// Gets a window ready to have its picture taken.
import { until } from "../test/editor/support/waiting";
import type { Window } from "../test/editor/support/window";

export async function moveMouseAway({ page }: Window): Promise<void> {
  const { width, height } = page.viewportSize();
  await page.mouse.move(width - 20, height / 2);
  await page.locator(".monaco-hover:visible").waitFor({ state: "detached" });
  // Badges are asked for once the rows are drawn.
  await page.waitForTimeout(500);
}

/** Until no notification shows, and the language server has started. */
export async function waitForQuiet(window: Window): Promise<void> {
  const isBusy = async (): Promise<boolean> =>
    (await window.notifications.texts()).length > 0 ||
    /Analyzing|Initializing/.test((await window.statusBarTexts()).join());
  await until(isBusy, (busy) => !busy, "a quiet window");
}
