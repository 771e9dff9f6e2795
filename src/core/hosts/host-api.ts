import * as z from "zod/mini";
import type { PullRequestState } from "../store";
import { Connection, MAX_PAGES } from "./connection";

/** A line of a list. Its title is a stranger's text. */
export interface HostLink {
  number: number;
  url: string;
  title: string;
}

export interface HostItem extends HostLink {
  kind: "issue" | "pull_request";
  text: string;
}

export interface Inbox {
  /** Open, and assigned to the user. */
  issues: HostLink[];
  /** The pull requests that wait for the user's review. */
  reviews: HostLink[];
}

export interface HostPullRequest extends Omit<PullRequestState, "checked_at"> {
  branch: string;
  /** The project that has its branch. Null if that was deleted. */
  source: string | null;
  created_at: number;
}

/** Where a pull request's commits go. */
export interface HostHead extends Pick<HostPullRequest, "branch" | "source"> {
  /** The user may write there, or the author lets maintainers do so. */
  canPush: boolean;
  open: boolean;
}

export interface NewPullRequest {
  source: string;
  branch: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

export interface FailedCheck {
  name: string;
  url: string | null;
  /** Reads its log, or what else the host has about it. */
  readLog: () => Promise<string>;
}

/** An unresolved conversation, or a review that asks for changes. */
export interface ReviewThread {
  path: string | null;
  line: number | null;
  notes: { author: string; text: string }[];
}

/** What differs between GitHub and GitLab. */
export interface HostApi {
  /** Where a template may lie, in lower case. */
  templates: readonly string[];
  item(number: number): Promise<HostItem | null>;
  inbox(): Promise<Inbox>;
  /** Those from branches of these names, in any fork, and those with these numbers. */
  pullRequests(branches: readonly string[], numbers: readonly number[]): Promise<HostPullRequest[]>;
  /** The commit of a merged one, where `pullRequests` does not name it. */
  squashOf?(number: number): Promise<string | null>;
  head(number: number): Promise<HostHead>;
  open(wanted: NewPullRequest): Promise<HostPullRequest>;
  failedChecks(number: number): Promise<FailedCheck[]>;
  threads(number: number): Promise<ReviewThread[]>;
}

/** A click opens it, so it must be a web page. */
export const webUrl = z.string().check(z.regex(/^https?:\/\/[!-~]+$/));
/** It is given to git. */
export const commitId = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));

export interface Page<T> {
  nodes: (T | null)[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

export function pageOf<T>(node: z.ZodMiniType<T>): z.ZodMiniType<Page<T>> {
  return z.object({
    nodes: z.array(z.nullable(node)),
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.nullable(z.string()) }),
  });
}

/** Follows a GraphQL list to its end. `first` is its first page, if that has been read. */
export async function allNodes<T>(
  connection: Connection,
  read: (after: string | null) => Promise<Page<T>>,
  first?: Page<T>,
): Promise<T[]> {
  const all: T[] = [];
  let page = first ?? (await read(null));
  for (let count = 1; ; count++) {
    all.push(...page.nodes.filter((it) => it !== null));
    if (!page.pageInfo.hasNextPage) return all;
    if (count === MAX_PAGES) throw connection.tooLong();
    page = await read(page.pageInfo.endCursor);
  }
}
