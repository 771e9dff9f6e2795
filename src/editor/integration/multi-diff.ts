import { posix } from "node:path";
import pLimit from "p-limit";
import * as vscode from "vscode";
import { formatBytes, printable, t } from "../../core/shared";
import { noteUri } from "./revisions";

/** An added file has no left side, and a deleted one no right. */
export interface FileDiff {
  file: vscode.Uri;
  left: vscode.Uri | undefined;
  right: vscode.Uri | undefined;
}

/** The address that a side is shown under. */
export type Addressing = (uri: vscode.Uri, side: "left" | "right") => vscode.Uri;

const READERS = 8;

/** Shows all files in one editor. That drops what it cannot open as text, so a note stands in. */
export async function showDiffs(
  title: string,
  diffs: readonly FileDiff[],
  address: Addressing,
): Promise<void> {
  const shown = await pLimit(READERS).map(diffs, async (diff) =>
    (await isText(diff)) ? diff : asNotes(diff),
  );
  const [only] = diffs;
  if (only && diffs.length === 1 && shown[0] !== only) return showAlone(title, only);
  const resources = shown.map(({ file, left, right }) => [
    file,
    left && address(left, "left"),
    right && address(right, "right"),
  ]);
  await vscode.commands.executeCommand("vscode.changes", title, resources);
}

/** Only VS Code knows what it takes for binary or too large. */
async function isText({ left, right }: FileDiff): Promise<boolean> {
  const sides = [left, right].filter((side) => side !== undefined);
  const opened = await Promise.allSettled(sides.map((it) => vscode.workspace.openTextDocument(it)));
  return opened.every(({ status }) => status === "fulfilled");
}

async function asNotes({ file, left, right }: FileDiff): Promise<FileDiff> {
  const [before, after] = await Promise.all([sizeOf(left), sizeOf(right)]);
  return {
    file,
    left: left && noteUri(left, t("Old version, not shown as text ({0})", before)),
    right: right && noteUri(right, t("New version, not shown as text ({0})", after)),
  };
}

/** A link that leads nowhere has none. */
async function sizeOf(side: vscode.Uri | undefined): Promise<string> {
  const stats = await (side && vscode.workspace.fs.stat(side).then(undefined, () => undefined));
  return stats ? formatBytes(stats.size) : "?";
}

/** In an editor of its own, an image is shown as an image. */
async function showAlone(title: string, { file, left, right }: FileDiff): Promise<void> {
  const label = `${printable(posix.basename(file.path))} (${title})`;
  if (left && right) await vscode.commands.executeCommand("vscode.diff", left, right, label);
  else await vscode.commands.executeCommand("vscode.open", left ?? right, {}, label);
}
