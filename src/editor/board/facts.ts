import { printable, t } from "../../core/shared";
import type { Fact, Icon, Tone } from "../../webview/protocol";
import { agentNotes } from "../agents/agent-notes";
import type { Editor, RowNote } from "../editor";
import { pullRequestNotes } from "../forge/notes";
import { rowNotes } from "../integration/notes";
import type { WorktreeRow } from "../model/project";
import { isUsable } from "../model/rows";
import { serverNotes } from "../servers/server-notes";
import { healthLabel } from "../ui/labels";
import { workNotes } from "../work/work-notes";
import type { Sizes } from "./sizes";

/** What the side bar says of a worktree, a line each, and the size of its change. */
export function factsOf(editor: Editor, sizes: Sizes, row: WorktreeRow): Fact[] {
  const { agent, verified, servers } = row.worktree;
  const [agents, checks, pulls, apps] = [agentNotes, rowNotes, pullRequestNotes, serverNotes].map(
    (notesOf) => notesOf(row),
  ) as [RowNote[], RowNote[], RowNote[], RowNote[]];
  // The card's column and its own lines say where a run stands.
  const said = new Set(
    [agents, checks, pulls, apps, workNotes(row)].flat().map(({ text }) => text),
  );
  const others = editor
    .notesOf(row)
    .filter(({ text, flags }) => !said.has(text) && !flags?.includes("attempt"));
  const health = healthLabel(row);
  const isServing = servers.some(({ url }) => url);
  return [
    ...(health ? [{ icon: "info", text: health } as const] : []),
    ...agents.flatMap((note) =>
      factOf(agent?.state === "waiting" ? { ...note, text: note.tooltip } : note, "agent"),
    ),
    ...(isUsable(row) ? sizeFacts(sizes, row) : []),
    ...checks.flatMap((note) => {
      if (note.flags?.includes("conflicts")) return factOf(note, "warning", "showConflicts");
      if (note.statusBar === "$(error)") return factOf(note, "warning", undefined, "bad");
      return verified === "passed" && note.statusBar === "$(pass)"
        ? factOf(note, "check", undefined, "good")
        : factOf(note, note.icon ? "warning" : "info");
    }),
    ...pulls.flatMap((note) =>
      factOf(
        note,
        "pull",
        row.project.hasRemote ? note.text && "showPullRequest" : undefined,
        note.flags?.includes("heldUp") ? "bad" : "plain",
      ),
    ),
    ...apps.flatMap((note) => factOf(note, "app", isServing ? "openApp" : "showServerOutput")),
    ...others.flatMap((note) => (note.text ? factOf(note, "info") : [])),
  ];
}

export function factOf(note: RowNote, icon: Icon, action?: string, tone = toneOf(note)): Fact[] {
  const text = note.text ?? note.aside;
  if (!text) return [];
  const tooltip = note.tooltip?.split("\n").map(printable).join("\n");
  return [{ icon, text: printable(text), tooltip, action, tone }];
}

function toneOf({ icon }: RowNote): Tone {
  const tones: Record<string, Tone> = {
    "charts.green": "good",
    "list.warningForeground": "warning",
    "list.errorForeground": "bad",
  };
  return tones[icon?.color?.id ?? ""] ?? "plain";
}

function sizeFacts(sizes: Sizes, row: WorktreeRow): Fact[] {
  const size = row.files === null ? null : sizes.of(row);
  if (size === undefined) return [{ icon: "change", text: t("Checking for changes…") }];
  if (size === null)
    return [{ icon: "warning", text: t("Its changes could not be read"), tone: "warning" }];
  if (size.files === 0) return [];
  const files = size.files === 1 ? t("1 file") : t("{0} files", size.files);
  const text = `${files} +${size.insertions}\u00a0−${size.deletions}`;
  return [{ icon: "change", text, tooltip: t("Review Changes"), action: "review" }];
}
