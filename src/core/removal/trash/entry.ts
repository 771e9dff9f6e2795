import { mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod/mini";
import { pinOf } from "../../git";
import type { Repository } from "../../repository";
import { failed, hasErrorCode, t } from "../../shared";
import { exists, readTextIfPresent, withLock, writeAtomically, type TreeMove } from "../../system";
import { locateEntry } from "./place";

const manifestSchema = z.object({
  version: z.literal(1),
  /** The git common dir of the clone that owns the entry. */
  repository: z.string(),
  /** Tells that folder, once it has moved, from a copy of it. */
  repository_mark: z.optional(z.string()),
  /** Where the folder and git's record of it were. */
  path: z.string(),
  git_dir: z.nullable(z.string()),
  head: z.nullable(z.string()),
  /** The branch that is checked out or, during a rebase or bisect, will be again. */
  branch: z.nullable(z.object({ name: z.string(), commit: z.nullable(z.string()) })),
  /** That branch's settings, which `git branch -D` deletes with it. */
  branch_settings: z._default(z.array(z.tuple([z.string(), z.string()])), () => []),
  /** Each `.git` file as it was, with the git folder that it led to, from the worktree's own. */
  links: z.array(z.object({ checkout: z.string(), git_dir: z.string(), text: z.string() })),
  /** The folders that compaction may shed, and what it must leave in them. */
  disposable: z.array(z.string()),
  keep: z.array(z.string()),
  /** In milliseconds. A file written later has not been judged, and is never shed. */
  judged_at: z.number(),
});

export type Manifest = z.infer<typeof manifestSchema>;

/** One removed worktree in the trash. */
export class Entry {
  readonly id: string;
  readonly files: string;
  readonly gitDir: string;
  readonly pack: string;
  readonly shedList: string;
  readonly manifestPath: string;
  /** Keeps the tip from git's garbage collection. */
  readonly pin: string;

  static at(repo: Repository, recordedPath: string): Entry {
    const { folder, original } = locateEntry(repo, recordedPath);
    return new Entry(repo, folder, original);
  }

  constructor(
    private readonly repo: Repository,
    readonly folder: string,
    /** The repository that has the entry, if this one is only a copy of it. */
    readonly original: string | null = null,
  ) {
    this.id = basename(folder);
    this.files = join(folder, "files");
    this.gitDir = join(folder, "git");
    this.pack = join(folder, "objects.pack");
    this.shedList = join(folder, "shed.json");
    this.manifestPath = join(folder, "entry.json");
    this.pin = pinOf("trash", this.id);
  }

  readManifest(): Manifest {
    try {
      return manifestSchema.parse(JSON.parse(readTextIfPresent(this.manifestPath) ?? ""));
    } catch (cause) {
      const message = t("The trash entry {0} is missing or cannot be read.", this.folder);
      throw failed("trash_unreadable", message, { cause });
    }
  }

  /** Null if the entry is there. */
  explainAbsence(): string | null {
    if (this.original) {
      return t("It is in the trash of {0}, of which this repository is a copy.", this.original);
    }
    return exists(this.folder) ? null : t("Its trash entry is missing: {0}", this.folder);
  }

  /** On a disk that is unplugged, what seems absent is not gone. */
  requireReachable(): void {
    const trash = dirname(this.folder);
    if (!exists(trash)) throw failed("folder_missing", t("The folder {0} does not exist.", trash));
  }

  /** Where git's record of the worktree was, in the repository as it is now. */
  formerGitDir(): string | null {
    const gitDir = exists(this.manifestPath) && this.readManifest().git_dir;
    return gitDir ? join(this.repo.commonDir, "worktrees", basename(gitDir)) : null;
  }

  writeManifest(manifest: Manifest): void {
    writeAtomically(this.manifestPath, JSON.stringify(manifest));
  }

  /** Keeps restoring, shedding and deleting apart. Take it before the repository's lock. */
  locked<T>(work: () => Promise<T>): Promise<T> {
    return withLock(join(this.repo.store.folder, `trash-${this.id}.lock`), work);
  }

  filesMove(direction: "in" | "out", path: string): TreeMove {
    const scratch = join(dirname(path), `.wtask-${this.id}.${direction}`);
    return moveBetween(direction, { path, scratch }, this.files);
  }

  /** Git's registrations change only under the repository's lock. */
  gitDirMove(direction: "in" | "out", path: string): TreeMove {
    const { store } = this.repo;
    const scratch = join(store.folder, `moving-${this.id}.${direction}`);
    const move = moveBetween(direction, { path, scratch }, this.gitDir);
    const guard = (rename: () => void): Promise<void> =>
      store.locked(() => {
        try {
          rename();
        } catch (error) {
          if (!hasErrorCode(error, "ENOENT")) throw error;
          // `git gc` deletes the folder of records whenever it is empty.
          mkdirSync(dirname(path), { recursive: true });
          rename();
        }
      });
    return { ...move, guard };
  }
}

function moveBetween(
  direction: "in" | "out",
  { path, scratch }: { path: string; scratch: string },
  inEntry: string,
): TreeMove {
  return direction === "in"
    ? { from: path, aside: scratch, to: inEntry, draft: `${inEntry}.in` }
    : { from: inEntry, aside: `${inEntry}.out`, to: path, draft: scratch };
}
