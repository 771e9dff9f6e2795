import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { listDeleted } from "../branches";
import type { Divergence, StatusEntry } from "../git";
import { ownDivergences, withParents } from "../merged";
import {
  describeTasks,
  describeWorktrees,
  isReadable,
  packagesState,
  surveyWorktrees,
  type Task,
  type Worktree,
} from "../model";
import type { Repository } from "../repository";
import { altersFiles, toWtaskError, type WtaskError } from "../shared";
import { hasOwnWork, stateFrom, type StateOptions, type WorktreeState } from "../state";
import type { Ledger } from "../store";
import { canonical } from "../system";
import { ConflictFeed } from "./conflict-feed";
import { GitFolderWatch } from "./git-folder-watch";
import { MergedBoard } from "./merged-board";
import { RemoteWatch } from "./remote-watch";
import { StatusBoard } from "./status-board";
import { cannotWatch } from "./watch-error";
import { watchPresence, type Watch } from "./watch-folder";

/** An operation changes the records many times. Reading along with it would only slow it down. */
const LIST_QUIET_MS = 60;
const LIST_LONGEST_DELAY_MS = 400;

/** In `files` and `divergence`, undefined is not known yet and null could not be read. */
export interface FollowedRow {
  worktree: WorktreeState;
  files: StatusEntry[] | null | undefined;
  divergence: Divergence | null | undefined;
}

export interface FollowListeners {
  /** The rows, the tasks or the error changed. */
  onChange: () => void;
  /** A checkout's content may have changed, even if its status is the same. */
  onFilesChanged?: (worktreePath: string) => void;
}

/** Keeps the worktrees, their status and the tasks current. Events are only hints to read again. */
export function follow(
  repo: Repository,
  listeners: FollowListeners,
  options: StateOptions = {},
): Follower {
  return new Follower(repo, listeners, options);
}

export class Follower {
  private worktrees: Worktree[] | undefined;
  private counts = new Map<string, Divergence | null>();
  private gitDirs = new Map<string, string | null>();
  private ledger: Ledger | undefined;
  private deletedKeys: string[] = [];
  private taskList: Task[] = [];
  private listError: WtaskError | null = null;
  private ledgerError: WtaskError | null = null;
  private watchError: WtaskError | null = null;
  private readonly board: StatusBoard;
  private readonly merged: MergedBoard;
  private readonly remotes: RemoteWatch;
  private readonly conflicts: ConflictFeed | undefined;
  private readonly gitFolder: GitFolderWatch;
  private readonly presences = new Map<string, Watch>();
  private lastReading: Promise<void> = Promise.resolve();
  private nextReading: Promise<void> | undefined;
  private listTimer: NodeJS.Timeout | undefined;
  private listWantedSince: number | undefined;
  private announcement: NodeJS.Immediate | undefined;
  private visible = true;
  private disposed = false;

  constructor(
    private readonly repo: Repository,
    private readonly listeners: FollowListeners,
    { conflicts }: StateOptions,
  ) {
    const onChange = (): void => this.announce();
    this.merged = new MergedBoard(repo, onChange);
    this.remotes = new RemoteWatch(repo, onChange);
    this.conflicts = conflicts ? new ConflictFeed(repo, onChange) : undefined;
    const onListChanged = (): void => this.readListSoon();
    this.board = new StatusBoard(repo, {
      onChange,
      onFilesChanged: (path) => {
        this.conflicts?.filesChanged(path);
        this.conflicts?.update(this.readings(), this.visible);
        this.checkPackages(path);
        listeners.onFilesChanged?.(path);
      },
      onListChanged,
    });
    this.gitFolder = new GitFolderWatch(repo.commonDir, {
      onListChanged,
      onStatusChanged: (gitDir) => this.board.reread((it) => !gitDir || it.gitDir === gitDir),
    });
    void this.readListInTurn();
  }

  /** The main checkout first; removed worktrees too. */
  rows(): FollowedRow[] {
    return this.readings().map((row) => {
      const { worktree } = row;
      const merged = this.merged.stateOf(worktree);
      const check = hasOwnWork(worktree)
        ? this.conflicts?.watcher.resultOf(worktree.path)
        : undefined;
      return { ...row, worktree: stateFrom(this.repo, worktree, { ...row, merged, check }) };
    });
  }

  /** Brings the conflicts up to date, also while hidden. */
  async checkConflicts(): Promise<void> {
    await this.conflicts?.checkNow(this.readings());
  }

  private readings(): FollowedRow[] {
    const isBlind = this.listError !== null || this.watchError !== null;
    return (this.worktrees ?? []).map((worktree) => {
      if (altersFiles(worktree.busy_with))
        return { worktree, files: undefined, divergence: undefined };
      if (isBlind || !isReadable(worktree)) return { worktree, files: null, divergence: null };
      const { path } = worktree;
      return { worktree, files: this.board.filesOf(path), divergence: this.counts.get(path) };
    });
  }

  tasks(): Task[] {
    return this.taskList;
  }

  /** False until it is known. */
  hasRemote(): boolean {
    return this.remotes.hasRemote;
  }

  /** Brings `hasRemote` up to date. */
  checkRemotes(): Promise<void> {
    return this.remotes.update();
  }

  /** Whether its branch was deleted, and can be restored. */
  hasDeletedBranch({ key, status }: Worktree): boolean {
    return status === "removed" && key !== null && this.deletedKeys.includes(key);
  }

  error(): WtaskError | null {
    return this.listError ?? this.ledgerError ?? this.watchError ?? this.board.watchError();
  }

  /** Reads the list and the ledger now, and tries again whatever failed. Never rejects. */
  refresh(): Promise<void> {
    this.board.reread(({ files }) => files === null);
    return this.readListInTurn();
  }

  /** Also reads every status again, for changes that give no event, as on a network drive. */
  refreshAll(): Promise<void> {
    this.board.reread(() => true);
    this.remotes.forget();
    return this.readListInTurn();
  }

  /** The editor saved this file. */
  hint(absolutePath: string): void {
    this.board.hint(canonical(absolutePath));
  }

  /** While hidden, only the current checkout is read; another that changes becomes unknown. */
  setVisible(visible: boolean): void {
    const appears = visible && !this.visible;
    this.visible = visible;
    this.board.setVisible(visible);
    if (appears) {
      this.merged.update(this.worktrees ?? []);
      this.conflicts?.update(this.readings(), visible);
    }
    // A process that was killed leaves its lease behind, and gives no event.
    if (visible && this.worktrees?.some(({ used_by }) => used_by.length > 0)) this.readListSoon();
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.listTimer);
    clearImmediate(this.announcement);
    this.gitFolder.close();
    this.board.follow([]);
    this.conflicts?.watcher.dispose();
    for (const watch of this.presences.values()) watch.close();
  }

  /** A lock file can change, and packages be installed, with no change to git's records. */
  private checkPackages(path: string): void {
    const shown = this.worktrees?.find((it) => it.path === path && isReadable(it))?.packages;
    if (shown && packagesState({ path, gitDir: this.gitDirs.get(path) ?? null }) !== shown)
      this.readListSoon();
  }

  private readListSoon(): void {
    this.listWantedSince ??= performance.now();
    if (performance.now() - this.listWantedSince > LIST_LONGEST_DELAY_MS) return;
    clearTimeout(this.listTimer);
    this.listTimer = setTimeout(() => {
      this.listWantedSince = undefined;
      void this.readListInTurn();
    }, LIST_QUIET_MS).unref();
  }

  /** One reading at a time, and at most one waiting behind it. */
  private readListInTurn(): Promise<void> {
    this.nextReading ??= this.lastReading.then(async () => {
      this.nextReading = undefined;
      if (this.disposed) return;
      const before = [this.worktrees, this.counts, this.taskList, this.error()?.message];
      this.listError = await this.readList().then(() => null, toWtaskError);
      const after = [this.worktrees, this.counts, this.taskList, this.error()?.message];
      if (!isDeepStrictEqual(before, after)) this.announce();
    });
    return (this.lastReading = this.nextReading);
  }

  private async readList(): Promise<void> {
    const { repo } = this;
    this.watchError = await this.tryWatching();
    const facts = await surveyWorktrees(repo);
    const worktrees = await withParents(repo, await describeWorktrees(repo, facts), facts);
    if (this.disposed) return;

    this.readTasks();
    const deletedKeys = listDeleted(repo).map(({ key }) => key);
    if (!isDeepStrictEqual(deletedKeys, this.deletedKeys)) this.announce();
    this.deletedKeys = deletedKeys;
    if (!isDeepStrictEqual(worktrees, this.worktrees)) {
      this.worktrees = worktrees;
      this.announce();
    }
    const readable = worktrees.filter(isReadable);
    this.gitDirs = new Map(facts.filter((it) => it.gitDir).map((it) => [it.path, it.gitDir]));
    this.board.follow(
      readable
        .toSorted((a, b) => Number(a.status === "kept") - Number(b.status === "kept"))
        .map(({ path, head }) => ({ path, head, gitDir: this.gitDirs.get(path) ?? null })),
    );
    this.watchError ??= await this.tryWatching();
    const counts = await ownDivergences(repo, readable);
    this.counts = new Map(readable.map(({ path }, index) => [path, counts[index] ?? null]));
    // A fetch moves only the remote's copy of a target, which changes nothing else here.
    if (this.visible) this.merged.update(worktrees);
    void this.remotes.update();
  }

  private readTasks(): void {
    const { ledger, problem } = this.repo.store.ledgerFile.read();
    this.ledgerError = problem;
    if (ledger !== this.ledger) this.taskList = describeTasks(ledger, ledger.tasks);
    this.ledger = ledger;
  }

  private async tryWatching(): Promise<WtaskError | null> {
    const error = await this.watchRecords().then(() => null, cannotWatch(this.repo.commonDir));
    // The folders that were not reached would otherwise pass for watched.
    if (error) this.gitFolder.reset();
    return error;
  }

  private async watchRecords(): Promise<void> {
    const wanted = new Set([this.repo.commonDir]);
    for (const { path, status, health } of this.worktrees ?? []) {
      if (status !== "removed") wanted.add(health === "ok" ? path : join(path, ".git"));
    }
    for (const path of this.presences.keys()) if (!wanted.has(path)) this.endPresence(path);
    for (const path of wanted) {
      if (this.presences.has(path)) continue;
      const onChange = (): void => {
        this.endPresence(path);
        if (path === this.repo.commonDir) this.gitFolder.reset();
        this.board.restart(path);
        this.readListSoon();
      };
      this.presences.set(path, watchPresence(path, onChange));
      // It may have come back before the watch was there.
      if (path !== this.repo.commonDir && path.endsWith(".git")) this.readListSoon();
    }
    await this.gitFolder.extend();
  }

  private endPresence(path: string): void {
    this.presences.get(path)?.close();
    this.presences.delete(path);
  }

  private announce(): void {
    if (this.disposed) return;
    this.announcement ??= setImmediate(() => {
      this.announcement = undefined;
      this.conflicts?.update(this.readings(), this.visible);
      this.listeners.onChange();
    });
  }
}
