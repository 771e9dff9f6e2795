// What the stand-in host knows. github.ts and gitlab.ts put it into each host's words.
import type { IncomingMessage } from "node:http";
import { git } from "../sandbox";

export const HOST = "code.example.test";
export const PROJECT = "acme/app";

export interface Issue {
  number: number;
  title: string;
  body: string;
  assigned?: boolean;
}

export interface Check {
  name: string;
  state: "passed" | "failed" | "pending";
  /** Without one, the host answers that it has expired. */
  log?: string;
}

export interface Thread {
  path: string;
  line: number;
  resolved?: boolean;
  notes: string[];
}

export interface Pull {
  number: number;
  title: string;
  body: string;
  source: string;
  branch: string;
  base: string;
  state: "open" | "closed" | "merged";
  draft: boolean;
  createdAt: string;
  /** Follows the branch while it is open. */
  head: string;
  mergedAs: string | null;
  checks: Check[];
  threads: Thread[];
  review: "approved" | "changes_requested" | "required" | null;
  reviewRequested: boolean;
  maintainersMayPush: boolean;
}

export interface Request {
  method: string;
  url: URL;
  headers: IncomingMessage["headers"];
  body: string;
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  /** A string is sent as text, anything else as JSON. */
  body: unknown;
}

export class World {
  issues: Issue[] = [];
  pulls: Pull[] = [];
  /** The most that one page of a list holds. */
  pageSize = 100;
  /** Each project's bare repository. */
  readonly repositories = new Map<string, string>();

  addIssue(issue: Partial<Issue> = {}) {
    const added = { number: this.nextNumber(), title: "Fix login", body: "", ...issue };
    this.issues.push(added);
    return added;
  }

  addPull(pull: Partial<Pull> & { branch: string }) {
    const added: Pull = {
      ...{ number: this.nextNumber(), title: "Change", body: "", source: PROJECT, base: "main" },
      ...{ state: "open", draft: false, createdAt: new Date().toISOString(), mergedAs: null },
      ...{ head: "0".repeat(40), checks: [], threads: [], review: null },
      ...{ reviewRequested: false, maintainersMayPush: false, ...pull },
    };
    this.pulls.push(added);
    this.followBranches();
    return added;
  }

  /** As both hosts do, it refuses a branch that it lacks and a second open one. */
  openPull(pull: Partial<Pull> & Pick<Pull, "source" | "branch" | "base">) {
    const { source, branch, base } = pull;
    if (!this.tipOf(source, branch) || !this.tipOf(PROJECT, base))
      throw new Error("No such branch");
    if (
      this.pulls.some((it) => it.state === "open" && it.source === source && it.branch === branch)
    )
      throw new Error("A pull request already exists");
    return this.addPull(pull);
  }

  followBranches() {
    for (const pull of this.pulls.filter(({ state }) => state === "open"))
      pull.head = this.tipOf(pull.source, pull.branch) || pull.head;
  }

  /** One page of a GraphQL list. */
  connection<T>(all: T[], { first, after }: { first?: number; after?: string | null }) {
    if (!first || first > 100) throw new Error("A list needs a `first` of at most 100");
    const start = Number(after ?? 0);
    const end = start + Math.min(first, this.pageSize);
    const pageInfo = { hasNextPage: end < all.length, endCursor: String(end) };
    return { nodes: all.slice(start, end), pageInfo };
  }

  private tipOf(project: string, branch: string) {
    const bare = this.repositories.get(project);
    return bare && git(bare, "for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`);
  }

  private nextNumber() {
    return Math.max(0, ...[...this.issues, ...this.pulls].map(({ number }) => number)) + 1;
  }
}

export function stateOfChecks({ checks }: Pull) {
  const states = ["failed", "pending", "passed"] as const;
  return states.find((state) => checks.some((it) => it.state === state));
}

/** A job's id names its pull request and its place there. */
export function jobId(pull: Pull, check: Check) {
  return pull.number * 1000 + pull.checks.indexOf(check);
}

export function logOfJob({ pulls }: World, id: number) {
  return pulls.find(({ number }) => number === Math.floor(id / 1000))?.checks[id % 1000]?.log;
}
