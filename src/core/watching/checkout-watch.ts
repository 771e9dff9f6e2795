import { join } from "node:path";
import { readStatus, type Git, type StatusEntry } from "../git";
import { exists } from "../system";
import {
  MAX_PARTIAL_PATHS,
  readWholeStatus,
  updateStatus,
  type StatusReading,
} from "./partial-status";
import { childOf, isWithin } from "./relative-paths";
import { TreeWatch } from "./tree-watch";

const MAX_QUIET_FILES = 1000;

/** One checkout's status, and the watches that tell when it is out of date. */
export class CheckoutWatch {
  private files: StatusEntry[] | undefined;
  private touched = new Set([""]);
  /** The ignored folders. */
  private unwatched = new Set<string>();
  /** Ignored files that were written lately. Writing to a log again starts no git. */
  private readonly quietFiles = new Set<string>();
  private readonly submodules = new Set<string>();
  private readonly stopper = new AbortController();
  private readonly tree: TreeWatch;

  constructor(
    private readonly git: Git,
    private readonly onTouched: (path: string) => void,
  ) {
    this.tree = new TreeWatch(git.cwd, {
      wants: (folder) => this.wants(folder),
      onRepository: (folder) => this.meetRepository(folder),
      onEvent: (path, type) => {
        if (type === "rename" || !this.quietFiles.has(path)) this.touch(path);
      },
    });
  }

  get isOutOfDate(): boolean {
    return this.touched.size > 0;
  }

  /** "" is the whole checkout. */
  touch(path: string): void {
    if (/(^|\/)\.git\/.*\.lock$/.test(path)) return;
    this.touched.add(this.touched.size > MAX_PARTIAL_PATHS ? "" : path);
    this.onTouched(path);
  }

  /** Reads what was touched. Call `extend` next. `onlyIgnored` says that no work has changed. */
  async read(): Promise<{ files: StatusEntry[]; onlyIgnored: boolean }> {
    const { git, touched, files } = this;
    const { signal } = this.stopper;
    this.touched = new Set();
    const reading = await (files
      ? updateStatus(git, files, touched, signal)
      : readWholeStatus(git, signal));
    this.files = reading.files;
    await this.learnWhatIsIgnored(reading);
    const ignored = new Set(reading.ignored);
    const isIgnored = (path: string): boolean => ignored.has(path) || ignored.has(`${path}/`);
    return { files: reading.files, onlyIgnored: [...touched].every(isIgnored) };
  }

  /** Watches new folders. What happened in them before that takes one more reading. */
  async extend(): Promise<void> {
    for (const folder of await this.tree.extend()) this.touch(folder);
  }

  /** Makes the next reading a whole one. */
  forgetStatus(): void {
    this.files = undefined;
  }

  /** Ends every watch, to start afresh at the next reading. */
  reset(): void {
    this.forgetStatus();
    this.tree.drop("");
    this.tree.reconsider("");
  }

  close(): void {
    this.stopper.abort();
    this.tree.close();
  }

  private wants(folder: string): boolean {
    // A submodule's own `.git` folder tells of its commits; nothing below it is needed.
    return !/^\.git$|(^|\/)\.git\//.test(folder) && !isWithin(this.unwatched, folder);
  }

  private async learnWhatIsIgnored({ scope, ignored }: StatusReading): Promise<void> {
    for (const file of this.quietFiles) if (isWithin(scope, file)) this.quietFiles.delete(file);
    if (this.quietFiles.size > MAX_QUIET_FILES) this.quietFiles.clear();
    for (const path of ignored) if (scope.has(path)) this.quietFiles.add(path);

    const before = this.unwatched;
    const folders = [...before].filter((folder) => !isWithin(scope, folder));
    const found = [foldersAmong(ignored)];
    for (const submodule of this.submodules) {
      if (!isWithin(scope, submodule)) continue;
      if (!exists(join(this.git.cwd, submodule, ".git"))) this.submodules.delete(submodule);
      else found.push(await this.ignoredInRepository(submodule));
    }
    this.unwatched = new Set([...folders, ...found.flat()]);
    for (const folder of before) if (!this.unwatched.has(folder)) this.tree.reconsider(folder);
    for (const folder of found.flat()) this.tree.drop(folder);
  }

  private async meetRepository(folder: string): Promise<void> {
    if (this.submodules.has(folder)) return;
    this.submodules.add(folder);
    for (const ignored of await this.ignoredInRepository(folder)) this.unwatched.add(ignored);
  }

  /** A repository inside the checkout has ignore rules of its own, which our status leaves out. */
  private async ignoredInRepository(folder: string): Promise<string[]> {
    const inner = this.git.inCheckout(join(this.git.cwd, folder));
    const { signal } = this.stopper;
    // A `.git` that git does not accept makes no repository, and the outer rules apply.
    const entries = await readStatus(inner, { ignored: true, signal }).catch(() => []);
    const ignored = entries.filter(({ kind }) => kind === "ignored").map(({ path }) => path);
    return foldersAmong(ignored).map((path) => childOf(folder, path));
  }
}

function foldersAmong(paths: readonly string[]): string[] {
  return paths.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1));
}
