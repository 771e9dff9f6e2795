import { linesOf, printable } from "../../core/shared";

const ZERO_WIDTH_SPACE = "\u200b";

/** For a quick pick or the status bar, where `$(name)` would become an icon. */
export function inertLabel(text: string): string {
  return printable(text).replaceAll("$(", `$${ZERO_WIDTH_SPACE}(`);
}

/** For a notification or an input's prompt, where `[text](command:…)` would become a link. */
export function inertMessage(text: string): string {
  return linesOf(text).map(inertLabel).join("\n").replaceAll("](", `]${ZERO_WIDTH_SPACE}(`);
}
