import { setTimeout as sleep } from "node:timers/promises";
import type { WorktreeRow } from "../model/project";
import { idOf } from "../model/rows";

export interface Size {
  files: number;
  insertions: number;
  deletions: number;
}

/** An agent saves many times a second. */
const REST_MS = 1000;

/** How large each worktree's change is. Read one at a time, and only when a card asks. */
export class Sizes {
  private readonly known = new Map<string, Size | null>();
  private readonly asked = new Map<string, string>();
  private readonly due = new Map<string, WorktreeRow>();
  private isReading = false;

  constructor(private readonly onChange: () => void) {}

  /** The last reading: undefined before the first, and null if it failed. */
  of(row: WorktreeRow): Size | null | undefined {
    const { worktree, files, divergence } = row;
    if (files === undefined) return this.known.get(idOf(row));
    const state = JSON.stringify([worktree.key, worktree.head, worktree.target, files, divergence]);
    if (this.asked.get(worktree.path) !== state) {
      this.asked.set(worktree.path, state);
      this.due.set(worktree.path, row);
      if (!this.isReading) void this.read();
    }
    return this.known.get(idOf(row));
  }

  outdate(path: string): void {
    this.asked.delete(path);
  }

  /** For when the board goes out of sight, where edits may pass unnoticed. */
  stop(): void {
    this.asked.clear();
    this.due.clear();
  }

  private async read(): Promise<void> {
    this.isReading = true;
    while (this.due.size > 0) {
      for (const [path, row] of [...this.due]) {
        if (!this.due.delete(path)) continue;
        this.known.set(idOf(row), await measure(row).catch(() => null));
        this.onChange();
      }
      await sleep(REST_MS);
    }
    this.isReading = false;
  }
}

async function measure(row: WorktreeRow): Promise<Size> {
  const files = await row.project.manager.integration.diffStat(idOf(row));
  const sum = (field: "insertions" | "deletions"): number =>
    files.reduce((total, file) => total + (file[field] ?? 0), 0);
  return { files: files.length, insertions: sum("insertions"), deletions: sum("deletions") };
}
