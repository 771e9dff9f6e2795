import {
  editIds,
  mergeDrivers,
  touchedFiles,
  treeOf,
  trialPick,
  withScratchStore,
  type Git,
  type Span,
} from "../git";
import type { Repository } from "../repository";
import { toWtaskError } from "../shared";

/** A commit of the target, as the change from its first parent. */
export interface TargetCommit extends Span {
  /** A merge's other parents. */
  merged: string[];
  /** The commits that its message says it reverts. */
  reverts: string[];
  files: Set<string>;
}

/** A commit that makes all the edits of some span. */
export interface Match {
  commit: TargetCommit;
  /** How many edits that is. */
  edits: number;
  /** It makes no others. */
  exact: boolean;
}

/** What the target has done to a branch's files. It fetches nothing, and writes nothing. */
export class TargetHistory {
  private readonly ids = new Map<TargetCommit, Set<string>>();

  private constructor(
    private readonly repo: Repository,
    /** Oldest first. */
    readonly commits: readonly TargetCommit[],
  ) {}

  static async read(
    repo: Repository,
    { from, to }: Span,
    work: readonly Span[],
  ): Promise<TargetHistory> {
    const git = repo.git.withEnv(OFFLINE);
    const files = from === to ? [] : [...new Set((await touchedFiles(git, work)).flat())];
    if (files.length === 0) return new TargetHistory(repo, []);
    // Paths are read by line. Without any, every commit is a candidate.
    const paths = files.some((path) => /[\r\n\ufffd]/.test(path)) ? [] : files;
    const options = ["--reverse", "--topo-order", "--full-history", "--min-parents=1", "--stdin"];
    const format = ["--no-commit-header", "--format=%H %P%n%B%x00"];
    const records = await git.fields(["--literal-pathspecs", "rev-list", ...options, ...format], {
      input: [to, `^${from}`, "--", ...paths, ""].join("\n"),
    });
    const commits = records.map(parseCommit);
    const touched = await touchedFiles(git, commits);
    return new TargetHistory(
      repo,
      commits.map((commit, index) => ({ ...commit, files: new Set(touched[index]) })),
    );
  }

  /** For each span, the commits that look like it, oldest first. */
  async matches(spans: readonly Span[], among = this.commits): Promise<Match[][]> {
    const git = this.repo.git.withEnv(OFFLINE);
    const touched = among.length > 0 ? await touchedFiles(git, spans) : [];
    const searches = spans.map((span, index) => {
      const files = touched[index] ?? [];
      const candidates = among.filter((it) => files.every((file) => it.files.has(file)));
      return { span, candidates: files.length > 0 ? candidates : [] };
    });
    const open = searches.filter(({ candidates }) => candidates.length > 0);
    const unread = [...new Set(open.flatMap(({ candidates }) => candidates))].filter(
      (commit) => !this.ids.has(commit),
    );
    const [wanted, read] = await Promise.all([
      idsIfPresent(
        git,
        open.map(({ span }) => span),
      ),
      idsIfPresent(git, unread),
    ]);
    unread.forEach((commit, index) => this.ids.set(commit, new Set(read[index])));
    return searches.map((search) => {
      const ids = wanted[open.indexOf(search)] ?? [];
      return search.candidates.flatMap((commit) => {
        const made = this.ids.get(commit) ?? new Set();
        const hasAll = ids.length > 0 && ids.every((id) => made.has(id));
        return hasAll ? [{ commit, edits: ids.length, exact: made.size === ids.length }] : [];
      });
    });
  }

  /** The proof: merging the span into the commit would change nothing. */
  async isIn(commit: string, { from, to }: Span): Promise<boolean> {
    // A driver such as `merge=ours` drops the branch's side, which would look like nothing to add.
    const drivers = await mergeDrivers(this.repo.git);
    const settings = drivers.flatMap((key) => ["-c", `${key}=false`]);
    return withScratchStore(this.repo, async ({ git }) => {
      const [merged, tree] = await Promise.all([
        trialPick(git.withEnv(OFFLINE), { base: from, ours: commit, theirs: to }, settings),
        treeOf(git, commit),
      ]);
      return merged.clean && merged.tree === tree;
    }).catch(unlessNotFetched(false));
  }
}

export const OFFLINE = { GIT_NO_LAZY_FETCH: "1" };

function parseCommit(record: string): Omit<TargetCommit, "files"> {
  const [ids = ""] = record.trimStart().split("\n", 1);
  const [to = "", from = "", ...merged] = ids.split(" ");
  const named = record.matchAll(/^This reverts commit ([0-9a-f]{7,})/gm);
  return { to, from, merged, reverts: [...named].map(([, id = ""]) => id) };
}

function idsIfPresent(git: Git, spans: readonly Span[]): Promise<string[][]> {
  return editIds(git, spans).catch(unlessNotFetched([]));
}

/** A partial clone lacks the files that would prove it. */
function unlessNotFetched<T>(unproven: T): (error: unknown) => T {
  return (error) => {
    if (/lazy fetching disabled|promisor remote/.test(toWtaskError(error).message)) return unproven;
    throw error;
  };
}
