import * as vscode from "vscode";
import type { BoardColumn } from "../../core/manager";
import { t } from "../../core/shared";
import type { Editor, RowNote } from "../editor";

/** What stays in sight of a row when a long title takes all its width. */
export interface Emphasis {
  icon: vscode.ThemeIcon | undefined;
  /** Stands for the row's colour and badge. */
  resourceUri: vscode.Uri | undefined;
  /** The same in words. */
  words: string | undefined;
}

const SCHEME = "worktree-tasks-row";
const MARKS = {
  asks: { badge: "?", color: "list.warningForeground" },
  failed: { badge: "✕", color: "list.errorForeground" },
  needsYou: { badge: "!", color: "list.warningForeground" },
  ready: { badge: "✓", color: "charts.green" },
  readyWithWarning: { badge: "✓", color: undefined },
};
type Mark = keyof typeof MARKS;

export const FAILURE_ICON = new vscode.ThemeIcon(
  "error",
  new vscode.ThemeColor(MARKS.failed.color),
);

/** Of notes, by their icons. */
const URGENCY = ["bell-dot", "error", "warning"];

/** The address names the mark, so a row's mark changes along with the row, and never after it. */
export function provideMarks(editor: Editor): void {
  const { window } = vscode;
  editor.own(
    window.registerFileDecorationProvider({
      onDidChangeFileDecorations: (listener) =>
        window.onDidChangeActiveColorTheme(() => void listener(undefined)),
      provideFileDecoration: ({ scheme, path }) => {
        if (scheme !== SCHEME || !Object.hasOwn(MARKS, path.slice(1))) return undefined;
        const { badge, color } = MARKS[path.slice(1) as Mark];
        return { badge, color: color === undefined ? undefined : themed(color) };
      },
    }),
  );
}

/** The high contrast themes leave a list's warnings and errors without a colour. */
function themed(color: string): vscode.ThemeColor {
  const { HighContrast, HighContrastLight } = vscode.ColorThemeKind;
  const isStark = [HighContrast, HighContrastLight].includes(vscode.window.activeColorTheme.kind);
  const standIns: Record<string, string> = {
    "list.warningForeground": "editorWarning.foreground",
    "list.errorForeground": "editorError.foreground",
  };
  return new vscode.ThemeColor(isStark ? (standIns[color] ?? color) : color);
}

/** A note that is worth an icon comes first, then one that is worth the status bar. */
export function mostUrgentFirst(notes: readonly RowNote[]): RowNote[] {
  const rank = ({ icon, statusBar }: RowNote): number => {
    if (!icon) return URGENCY.length + (statusBar ? 1 : 2);
    return URGENCY.includes(icon.id) ? URGENCY.indexOf(icon.id) : URGENCY.length;
  };
  return notes.toSorted((a, b) => rank(a) - rank(b));
}

/** The badge says what is wanted of the user, which leaves the icon free for a warning. */
export function emphasisOf(column: BoardColumn | undefined, notes: readonly RowNote[]): Emphasis {
  const icons = mostUrgentFirst(notes).flatMap(({ icon }) => icon ?? []);
  const warning = icons.find(({ id }) => id === "warning");
  const icon = warning ?? icons.find(({ id }) => id === "error") ?? icons[0];
  const marked = (mark: Mark): vscode.Uri => vscode.Uri.from({ scheme: SCHEME, path: `/${mark}` });
  if (column === "needs_you") {
    const first = icons[0]?.id;
    return {
      icon: icon ?? new vscode.ThemeIcon("bell-dot", new vscode.ThemeColor(MARKS.asks.color)),
      resourceUri: marked(
        first === "bell-dot" ? "asks" : first === "error" ? "failed" : "needsYou",
      ),
      words: t("Needs you"),
    };
  }
  if (column !== "ready") return { icon, resourceUri: undefined, words: undefined };
  return {
    icon: icon ?? new vscode.ThemeIcon("git-merge", new vscode.ThemeColor(MARKS.ready.color)),
    resourceUri: marked(warning ? "readyWithWarning" : "ready"),
    words: t("Ready to merge"),
  };
}
