import * as fs from "node:fs";
import { join } from "node:path";
import { refused, t } from "../shared";
import { exists, ifPresent, makeScratchFolder, readTextIfPresent, uniqueKey } from "../system";
import type { GitRepository } from "./git-repository";
import type { Git } from "./runner";
import { readStatus, type StatusEntry } from "./status";
import { throwawayCommit } from "./trial-merge";
import { readGitLink } from "./worktree-links";

export interface Checkout {
  name: string;
  path: string;
  head: string | null;
}

/** Everything in a checkout that git does not ignore, committed or not. */
export interface Snapshot {
  /** The checkout's own commit if nothing is uncommitted. Otherwise only the scratch store has it. */
  commit: string;
  /** The real commits that it builds on: HEAD, and the other side of an unfinished merge. */
  parents: [string, ...string[]];
  /** The id of its content, unless the commit is the checkout's own. */
  tree?: string;
}

export interface ScratchOptions {
  /** Its files will be written out again, so Git LFS must keep their content in its own store. */
  forCheckout?: boolean;
  /** Each status that it is given has just been read whole, so git need not search the files again. */
  statusIsFresh?: boolean;
}

/** A temporary object store over the repository's own, so that looking leaves no trace there. */
export class ScratchStore {
  readonly git: Git;
  private readonly folder = makeScratchFolder();
  private readonly env = { GIT_OBJECT_DIRECTORY: join(this.folder, "objects") };

  constructor(
    private readonly repo: GitRepository,
    private readonly options: ScratchOptions = {},
  ) {
    const info = join(this.env.GIT_OBJECT_DIRECTORY, "info");
    fs.mkdirSync(info, { recursive: true });
    fs.writeFileSync(join(info, "alternates"), `${join(repo.commonDir, "objects")}\n`);
    this.git = repo.git.withEnv(this.env);
  }

  /** Git in a checkout, with this store's objects and an index of its own that starts empty. */
  inCheckout(path: string): Git {
    return this.withIndex(path, join(this.folder, uniqueKey()));
  }

  /** `status` spares reading it again. */
  async snapshot(checkout: Checkout, status?: readonly StatusEntry[] | null): Promise<Snapshot> {
    const { path } = checkout;
    const head = requireHead(checkout);
    const gitDir = gitDirOf(path);
    const merging = readTextIfPresent(join(gitDir, "MERGE_HEAD"))?.match(/\w+/g) ?? [];
    const parents: Snapshot["parents"] = [head, ...merging];
    const uncommitted = status ?? (await readStatus(this.repo.git.inCheckout(path)));
    if (uncommitted.length === 0 && merging.length === 0) return { commit: head, parents };

    const index = join(this.folder, uniqueKey());
    try {
      copyIndex(join(gitDir, "index"), index);
      const git = this.withIndex(path, index);
      const isDone =
        this.options.statusIsFresh && (await stageListed(git, uncommitted, this.settings()));
      if (!isDone) await stageEverything(git, uncommitted, this.settings());
      const tree = await git.text([...this.settings(), "write-tree"]);
      return { commit: await throwawayCommit(git, tree, parents), parents, tree };
    } finally {
      fs.rmSync(index, { force: true });
    }
  }

  /** Options that keep git from running hooks and from writing beside the user's index. */
  settings(): string[] {
    return [
      `core.hooksPath=${join(this.folder, "no-hooks")}`,
      "core.splitIndex=false",
      "core.safecrlf=false",
      ...(this.options.forCheckout ? [] : [`lfs.storage=${join(this.folder, "lfs")}`]),
    ].flatMap((setting) => ["-c", setting]);
  }

  /** The system may clear out temporary files under a window that stays open for days. */
  get isIntact(): boolean {
    return exists(join(this.env.GIT_OBJECT_DIRECTORY, "info", "alternates"));
  }

  dispose(): void {
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  private withIndex(path: string, index: string): Git {
    return this.repo.git.inCheckout(path).withEnv({ ...this.env, GIT_INDEX_FILE: index });
  }
}

export async function withScratchStore<T>(
  repo: GitRepository,
  work: (scratch: ScratchStore) => Promise<T>,
  options?: ScratchOptions,
): Promise<T> {
  const scratch = new ScratchStore(repo, options);
  try {
    return await work(scratch);
  } finally {
    scratch.dispose();
  }
}

export function gitDirOf(checkout: string): string {
  return readGitLink(checkout) ?? join(checkout, ".git");
}

export function requireHead({ name, head }: Checkout): string {
  if (head) return head;
  throw refused("no_commit", t('"{0}" has no commit yet.', name));
}

/** Leaves out nested repositories, which git would record as a link to nowhere. */
export async function stageEverything(
  git: Git,
  status: readonly StatusEntry[],
  settings: string[] = [],
): Promise<void> {
  const nested = status.filter(isNestedRepository);
  const pathspecs = [".", ...nested.map(({ path }) => `:(exclude,literal)${path}`)];
  await stage(git, pathspecs, settings);
}

/** Git compares each of them with every file. */
const MAX_LISTED = 30;

/** False where the paths will not do, such as one that now lies behind a link, or is no UTF-8. */
async function stageListed(
  git: Git,
  status: readonly StatusEntry[],
  settings: string[],
): Promise<boolean> {
  const isPlain = (entry: StatusEntry): boolean =>
    !isNestedRepository(entry) && !entry.renamedFrom && !entry.path.includes("\ufffd");
  if (status.length === 0 || status.length > MAX_LISTED || !status.every(isPlain)) return false;
  const pathspecs = status.map(({ path }) => `:(literal)${path}`);
  return stage(git, pathspecs, settings).then(
    () => true,
    () => false,
  );
}

function isNestedRepository({ kind, path }: StatusEntry): boolean {
  return kind === "untracked" && path.endsWith("/");
}

async function stage(git: Git, pathspecs: string[], settings: string[]): Promise<void> {
  await git.run(
    [...settings, "add", "--all", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"],
    { input: pathspecs.join("\0") },
  );
}

/** Git rereads files that are as new as the index, so the copy must not look newer. */
function copyIndex(from: string, to: string): void {
  const stats = ifPresent(() => fs.statSync(from));
  if (!stats) return;
  fs.copyFileSync(from, to);
  const seconds = Math.floor(stats.mtimeMs / 1000);
  fs.utimesSync(to, seconds, seconds);
}
