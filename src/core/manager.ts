import * as agents from "./api/agents";
import * as attempts from "./api/attempts";
import * as forge from "./api/forge";
import * as integration from "./api/integration";
import * as removal from "./api/removal";
import * as servers from "./api/servers";
import * as setup from "./api/setup";
import * as spare from "./api/spare";
import * as steering from "./api/steering";
import * as tasks from "./api/tasks";
import * as upkeep from "./api/upkeep";
import * as watching from "./api/watching";
import * as work from "./api/work";
import * as workflows from "./api/workflows";
import * as worktrees from "./api/worktrees";
import { eventsToShow, openRepository } from "./model";
import type { Host, Repository } from "./repository";
import type { WtaskError } from "./shared";
import type { EventPage, EventQuery } from "./store";
import { runDueChores, startDueChores } from "./workflows";

export type * from "./api/agents";
export type {
  Feedback,
  HeldIssue,
  OpenedPullRequest,
  OpenOptions,
  PullRequestState,
} from "./api/forge";
export type * from "./api/integration";
export type * from "./api/removal";
export type * from "./api/servers";
export type * from "./api/setup";
export type * from "./api/steering";
export type { Task, TaskFields } from "./api/tasks";
export type * from "./api/upkeep";
export type * from "./api/watching";
export type {
  NeedsUser,
  TaskOutcome,
  WorkControls,
  WorkPlan,
  WorkRequest,
  WorkState,
} from "./api/work";
export type * from "./api/workflows";
export type * from "./api/worktrees";
export type { GitCall, StatusEntry } from "./git";
export type { HostItem, HostLink, HostProject, Inbox } from "./hosts";
export type { Starter } from "./model";
export type { Host } from "./repository";
export type { BoardCard, BoardColumn, NextStep } from "./state";
export type { LoggedEvent } from "./store";
export type { AttemptChoice, AttemptReport, SpareStatus } from "./workflows";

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
  readonly attempts: Bound<typeof attempts>;
  readonly worktrees: Bound<typeof worktrees>;
  readonly setup: Bound<typeof setup>;
  readonly servers: Bound<typeof servers>;
  readonly removal: Bound<typeof removal>;
  readonly upkeep: Bound<typeof upkeep>;
  readonly agents: Bound<typeof agents>;
  readonly steering: Bound<typeof steering>;
  readonly integration: Bound<typeof integration>;
  readonly forge: Bound<typeof forge>;
  readonly spare: Bound<typeof spare>;
  readonly watching: Bound<typeof watching>;
  readonly work: Bound<typeof work>;
  readonly workflows: Bound<typeof workflows>;

  /** Opens the repository that `folder` is in, from any of its worktrees. Changes nothing. */
  static async open(folder: string, host: Host = {}): Promise<WorktreeManager> {
    return new WorktreeManager(await openRepository(folder, host));
  }

  private constructor(private readonly repo: Repository) {
    this.tasks = bind(repo, tasks);
    this.attempts = bind(repo, attempts);
    this.worktrees = bind(repo, worktrees);
    this.setup = bind(repo, setup);
    this.servers = bind(repo, servers);
    this.removal = bind(repo, removal);
    this.upkeep = bind(repo, upkeep);
    this.agents = bind(repo, agents);
    this.steering = bind(repo, steering);
    this.integration = bind(repo, integration);
    this.forge = bind(repo, forge);
    this.spare = bind(repo, spare);
    this.watching = bind(repo, watching);
    this.work = bind(repo, work);
    this.workflows = bind(repo, workflows);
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
