import type { Window } from "../support/window";

/** The task board's page, which is two frames deep. */
export function boardIn({ page }: Window) {
  const frame = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  const card = (column: string, text: string) =>
    frame.getByRole("region", { name: column }).getByRole("listitem", { name: text });
  return { frame, card };
}
