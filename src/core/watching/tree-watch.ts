import { lstatSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import { failed, hasErrorCode, t } from "../shared";
import { ifPresent, slashed } from "../system";
import { childOf, parentOf } from "./relative-paths";
import { watchFolder, type Watch } from "./watch-folder";

/** Node's recursive watch on Linux walks every folder, ignored or not, and blocks while it does. */
const NATIVE_RECURSION = process.platform === "darwin" || process.platform === "win32";
const MAX_UNEXPLORED = 1000;

export interface TreeRules {
  wants(folder: string): boolean;
  /** Awaited for a folder that holds a `.git`, before `wants` is asked about what is in it. */
  onRepository?(folder: string): Promise<void>;
  /** "" means that anything may have changed. */
  onEvent(path: string, type: "rename" | "change"): void;
}

interface Folder {
  watch: Watch | null;
  children?: Map<string, Folder>;
}

/** Watches the wanted folders below `root`. New folders are watched at the next `extend`. */
export class TreeWatch {
  private top: Folder | undefined;
  private unexplored = new Set([""]);
  private closed = false;

  constructor(
    private readonly root: string,
    private readonly rules: TreeRules,
  ) {}

  /** Returns the topmost folders that were not watched before: changes there were missed. */
  async extend(): Promise<string[]> {
    const added: string[] = [];
    const paths = this.unexplored.has("") ? [""] : [...this.unexplored];
    this.unexplored = new Set();
    for (const path of paths) {
      // A name that is not UTF-8 is found again only by listing its folder.
      if (path.includes("\ufffd")) await this.explore(parentOf(path), added);
      else if (path === "" || ifPresent(() => lstatSync(join(this.root, path)))?.isDirectory()) {
        await this.explore(path, added);
      }
    }
    return added;
  }

  /** Has the next `extend` look at this path. */
  reconsider(path: string): void {
    this.unexplored.add(this.unexplored.size < MAX_UNEXPLORED ? path : "");
  }

  /** Ends the watches at and below this path. */
  drop(path: string): void {
    closeAll(this.find(path));
    if (path === "") this.top = undefined;
    else this.find(parentOf(path))?.children?.delete(posix.basename(path));
  }

  close(): void {
    this.closed = true;
    this.drop("");
  }

  private async explore(path: string, added?: string[]): Promise<void> {
    if (this.closed || !this.rules.wants(path)) return;
    const isNew = !this.find(path);
    if (isNew && !this.add(path)) return;
    if (isNew) added?.push(path);
    const entries = await readdir(join(this.root, path), { withFileTypes: true }).catch(
      (error: unknown) => {
        if (hasErrorCode(error, "ENOENT", "ENOTDIR")) return [];
        throw error;
      },
    );
    if (path !== "" && entries.some(({ name }) => name === ".git")) {
      await this.rules.onRepository?.(path);
    }
    for (const entry of entries) {
      if (!entry.isDirectory()) continue;
      await this.explore(childOf(path, entry.name), isNew ? undefined : added);
    }
  }

  private add(path: string): boolean {
    const parent = this.find(parentOf(path));
    if (path !== "" && !parent) return false;
    const folder: Folder = { watch: null };
    if (path === "" || !NATIVE_RECURSION) {
      folder.watch = watchFolder(
        join(this.root, path),
        (type, name) => this.notice(name === null ? "" : childOf(path, name), type),
        { recursive: NATIVE_RECURSION },
      );
      if (!folder.watch && path.includes("\ufffd")) {
        throw failed("unreadable_name", t("The name of the folder {0} is not UTF-8.", path));
      }
      if (!folder.watch) return false;
    }
    if (parent) (parent.children ??= new Map()).set(posix.basename(path), folder);
    else this.top = folder;
    return true;
  }

  private notice(nativePath: string, type: "rename" | "change"): void {
    const path = slashed(nativePath);
    if (NATIVE_RECURSION && !this.rules.wants(parentOf(path))) return;
    if (type === "rename") {
      // A watch stays with a folder that was moved or deleted, not with its name.
      this.drop(path);
      this.reconsider(path);
    }
    this.rules.onEvent(path, type);
  }

  private find(path: string): Folder | undefined {
    if (path === "") return this.top;
    return path.split("/").reduce((folder, name) => folder?.children?.get(name), this.top);
  }
}

function closeAll(folder: Folder | undefined): void {
  folder?.watch?.close();
  folder?.children?.forEach(closeAll);
}
