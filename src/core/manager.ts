import * as agents from "./agents/api";
import { runDueChores, startDueChores } from "./chores";
import * as integration from "./integration/api";
import * as removal from "./removal/api";
import { openRepository, type Host, type Repository } from "./repository";
import * as setup from "./setup/api";
import type { WtaskError } from "./shared/errors";
import * as spare from "./spare/api";
import type { EventPage, EventQuery } from "./store/event-log";
import { eventsToShow } from "./store/shown-events";
import * as tasks from "./tasks/api";
import * as upkeep from "./upkeep/api";
import * as watching from "./watching/api";
import * as worktrees from "./worktrees/api";

export type * from "./agents/api";
export type { GitCall } from "./git/runner";
export type { StatusEntry } from "./git/status";
export type * from "./integration/api";
export type * from "./removal/api";
export type { Host } from "./repository";
export type * from "./setup/api";
export type * from "./spare/api";
export type { LoggedEvent } from "./store/event-log";
export type { Task, TaskFields } from "./tasks/api";
export type * from "./upkeep/api";
export type * from "./watching/api";
export type * from "./worktrees/api";

/** An area's use cases, with the repository already given. */
type Bound<Area> = {
  readonly [Name in keyof Area]: Area[Name] extends (
    repo: Repository,
    ...rest: infer Rest
  ) => infer Result
    ? (...rest: Rest) => Result
    : never;
};

/** The one door to a repository for the editor, the command line and the MCP server. */
export class WorktreeManager {
  readonly tasks: Bound<typeof tasks>;
  readonly worktrees: Bound<typeof worktrees>;
  readonly setup: Bound<typeof setup>;
  readonly removal: Bound<typeof removal>;
  readonly upkeep: Bound<typeof upkeep>;
  readonly agents: Bound<typeof agents>;
  readonly integration: Bound<typeof integration>;
  readonly spare: Bound<typeof spare>;
  readonly watching: Bound<typeof watching>;

  /** Opens the repository that `folder` is in, from any of its worktrees. Changes nothing. */
  static async open(folder: string, host: Host = {}): Promise<WorktreeManager> {
    return new WorktreeManager(await openRepository(folder, host));
  }

  private constructor(private readonly repo: Repository) {
    this.tasks = bind(repo, tasks);
    this.worktrees = bind(repo, worktrees);
    this.setup = bind(repo, setup);
    this.removal = bind(repo, removal);
    this.upkeep = bind(repo, upkeep);
    this.agents = bind(repo, agents);
    this.integration = bind(repo, integration);
    this.spare = bind(repo, spare);
    this.watching = bind(repo, watching);
  }

  get location(): Pick<Repository, "commonDir" | "mainPath" | "currentPath" | "openedFrom"> {
    return this.repo;
  }

  /** Why the ledger cannot be changed, if so. */
  ledgerProblem(): WtaskError | null {
    return this.repo.store.ledgerFile.read().problem;
  }

  events(query: EventQuery): EventPage {
    return eventsToShow(this.repo.store.eventsPath, query, this.repo.openedFrom);
  }

  /** Whether this manager has changed the ledger. */
  get hasWritten(): boolean {
    return this.repo.store.written;
  }

  startDueChores(): void {
    startDueChores(this.repo);
  }

  runDueChores(): Promise<void> {
    return runDueChores(this.repo);
  }
}

function bind<Area extends object>(repo: Repository, area: Area): Bound<Area> {
  const useCases = Object.entries(area) as [string, (repo: Repository) => unknown][];
  return Object.fromEntries(
    useCases.map(([name, useCase]) => [name, useCase.bind(undefined, repo)]),
  ) as Bound<Area>;
}
