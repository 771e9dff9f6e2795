import { existsSync } from "node:fs";
import type { Git } from "../../git";
import {
  bytesOf,
  isGitFolder,
  isRepository,
  parentOf,
  statOf,
  toRaw,
  toText,
  walkFolders,
  type Listing,
  type RawPath,
} from "../../system";
import { isPrecious, type Regenerable } from "./well-known";

/** Every path here is from the worktree's top, also inside a submodule. */
export interface IgnoredRules {
  top: string;
  kindOf(path: string): Regenerable | null;
  /** The same is elsewhere, or we can make it again. */
  isCopy(path: RawPath): Promise<boolean>;
  /** For a repository that a package manager may have cloned. */
  holdsOwnWork(path: string): Promise<boolean>;
  /** Search dependencies and build output to the end, however long that takes. */
  thorough: boolean;
}

export interface SortedIgnored {
  ignored: string[];
  unreadable: string[];
  nested_repository: string[];
  output: string[];
  disposable: string[];
  /** The files that git lists one by one in a folder with a disposable name. */
  disposableFiles: string[];
  /** Those of the ignored folders at risk that could be declared disposable. */
  unknownFolders: string[];
}

/** Beyond this many, a folder is listed in place of its files. */
const MAX_LISTED_FILES = 20;
/** How many folders of dependencies and output are searched, top levels first. */
const SEARCHED_FOLDERS = 1500;

/** Sorts the ignored paths that git's status gave for the checkout at `prefix` into `sorted`. */
export async function sortIgnored(
  rules: IgnoredRules,
  checkout: { git: Git; prefix: string; ignored: string[]; trackedFolders: Set<RawPath> },
  sorted: SortedIgnored,
): Promise<void> {
  const around = await findRegenerableParents(rules, checkout);
  const sorter = new Sorter(rules, sorted);
  for (const entry of checkout.ignored) {
    const path = entry.replace(/\/$/, "");
    let kind: Regenerable | undefined;
    for (let up = parentOf(path); up !== "" && !kind; up = parentOf(up)) kind = around.get(up);
    await sorter.sort(toRaw(checkout.prefix + path), kind ?? null);
  }
  await sorter.searchRegenerable();
}

/**
 * Under `build/*`, or a `.gitignore` of its own, git lists a folder's content and not the folder.
 * Its name counts only if it ignores whatever is put into it, and holds no tracked work.
 */
async function findRegenerableParents(
  rules: IgnoredRules,
  { git, prefix, ignored, trackedFolders }: Parameters<typeof sortIgnored>[1],
): Promise<Map<string, Regenerable>> {
  const seen = new Set([""]);
  const probes = new Map<string, Regenerable>();
  for (const entry of ignored) {
    for (let up = parentOf(entry.slice(0, -1)); !seen.has(up); up = parentOf(up)) {
      seen.add(up);
      const kind = !trackedFolders.has(toRaw(up)) && rules.kindOf(`${prefix}${up}/`);
      if (kind) probes.set(`./${up}/any-name`, kind);
    }
  }
  if (probes.size === 0) return new Map();
  const matched = await git.fields(["check-ignore", "--no-index", "-z", "--stdin"], {
    input: [...probes.keys()].map((probe) => `${probe}\0`).join(""),
    expect: [0, 1],
  });
  return new Map(matched.map((it) => [parentOf(it.slice(2)), probes.get(it) ?? "output"]));
}

class Sorter {
  private readonly top: RawPath;
  private readonly regenerable: { path: RawPath; kind: Regenerable }[] = [];

  constructor(
    private readonly rules: IgnoredRules,
    private readonly sorted: SortedIgnored,
  ) {
    this.top = toRaw(rules.top);
  }

  async sort(path: RawPath, inherited: Regenerable | null): Promise<void> {
    const stat = statOf(`${this.top}/${path}`);
    if (stat?.isDirectory()) {
      if (!this.setAsideFolder(path, inherited)) await this.sortUnknownFolder(path);
    } else if (stat ?? toText(path).includes("\ufffd")) {
      // Status has decoded a name that is not UTF-8, so such a file only seems to be gone.
      const isLink = stat?.isSymbolicLink() ?? false;
      if (await this.isAtRisk(path, isLink, inherited)) this.sorted.ignored.push(toText(path));
    }
  }

  /** Looks for what people put among dependencies and output: repositories, and files like `.env`. */
  async searchRegenerable(): Promise<void> {
    const share = Math.max(SEARCHED_FOLDERS / this.regenerable.length, 20);
    for (const { path, kind } of this.regenerable) {
      let budget = this.rules.thorough ? Infinity : share;
      for await (const listing of this.walk(path)) {
        const folder = listing.folder.slice(this.top.length + 1);
        if (isRepository(listing)) {
          const atRisk = isGitFolder(listing) || (await this.rules.holdsOwnWork(toText(folder)));
          if (atRisk) await this.noteRepository(folder);
          listing.subfolders = [];
          continue;
        }
        // Packages ship keys and .env files for their own tests.
        const own = folder === path || (kind === "output" && !folder.includes("/node_modules/"));
        for (const { name } of own ? listing.files.filter((it) => isPrecious(it.name)) : []) {
          const file = `${folder}/${name}`;
          if (!(await this.rules.isCopy(file))) this.sorted.ignored.push(toText(file));
        }
        // Past the budget, one look at each folder already listed still finds a cloned package.
        budget -= listing.subfolders.length;
        if (budget >= 0) continue;
        listing.subfolders = listing.subfolders.filter(
          (name) => name.startsWith("@") || existsSync(bytesOf(`${listing.folder}/${name}/.git`)),
        );
      }
    }
  }

  /** One that setup copied holds no work until a file in it changes. */
  private async noteRepository(path: RawPath): Promise<void> {
    for await (const { folder, files } of this.walk(path)) {
      for (const { name } of files) {
        const file = `${folder.slice(this.top.length + 1)}/${name}`;
        // `git status` rewrites the index. What is staged shows as a new object.
        if (/\/\.git\/(modules\/.+\/)?index$/.test(file) || (await this.rules.isCopy(file)))
          continue;
        this.sorted.nested_repository.push(`${toText(path)}/`);
        return;
      }
    }
  }

  private walk(path: RawPath): AsyncGenerator<Listing> {
    return walkFolders(`${this.top}/${path}`, (folder) =>
      this.sorted.unreadable.push(`${toText(folder.slice(this.top.length + 1))}/`),
    );
  }

  private setAsideFolder(path: RawPath, inherited: Regenerable | null): boolean {
    const text = toText(path);
    const kind =
      inherited === "disposable" ? inherited : (this.rules.kindOf(`${text}/`) ?? inherited);
    if (!kind) return false;
    this.sorted[kind].push(`${text}/`);
    this.regenerable.push({ path, kind });
    return true;
  }

  private async sortUnknownFolder(path: RawPath): Promise<void> {
    const atRisk: string[] = [];
    for await (const listing of this.walk(path)) {
      const folder = listing.folder.slice(this.top.length + 1);
      if (isRepository(listing)) {
        await this.noteRepository(folder);
        listing.subfolders = [];
        continue;
      }
      listing.subfolders = listing.subfolders.filter(
        (name) => !this.setAsideFolder(`${folder}/${name}`, null),
      );
      for (const file of listing.files) {
        if (atRisk.length > MAX_LISTED_FILES) break;
        const inside = `${folder}/${file.name}`;
        if (await this.isAtRisk(inside, file.isSymbolicLink(), null)) atRisk.push(toText(inside));
      }
      if (atRisk.length > MAX_LISTED_FILES) break;
    }
    if (atRisk.length === 0) return;
    const whole = `${toText(path)}/`;
    this.sorted.unknownFolders.push(whole);
    this.sorted.ignored.push(...(atRisk.length > MAX_LISTED_FILES ? [whole] : atRisk));
  }

  private async isAtRisk(
    path: RawPath,
    isLink: boolean,
    inherited: Regenerable | null,
  ): Promise<boolean> {
    const text = toText(path);
    if (isLink && this.rules.kindOf(`${text}/`)) return false;
    const kind = isPrecious(text) ? null : (inherited ?? this.rules.kindOf(text));
    if (kind === "output") this.sorted.output.push(text);
    if (kind && inherited === "disposable") this.sorted.disposableFiles.push(text);
    return !kind && !(await this.rules.isCopy(path));
  }
}
