import * as z from "zod/mini";
import { Connection } from "./connection";
import { readGitHubChecks, readGitHubThreads } from "./github-feedback";
import { askRepository, openGitHubPull, readGitHubHead, readGitHubPulls } from "./github-pulls";
import {
  allNodes,
  PAGE_INFO,
  pageOf,
  webUrl,
  type HostApi,
  type HostItem,
  type HostLink,
} from "./host-api";

const linkSchema = z.object({ number: z.int(), url: webUrl, title: z.string() });

export function gitHub(connection: Connection): HostApi {
  return {
    templates: [".github/", "", "docs/"].flatMap((folder) =>
      [".md", ".txt", ""].map((ending) => `${folder}pull_request_template${ending}`),
    ),
    item: (number) => readItem(connection, number),
    inbox: async () => ({
      issues: await search(connection, "is:issue assignee:@me"),
      reviews: await search(connection, "is:pr review-requested:@me"),
    }),
    pullRequests: (branches, numbers) => readGitHubPulls(connection, branches, numbers),
    head: (number) => readGitHubHead(connection, number),
    open: (wanted) => openGitHubPull(connection, wanted),
    failedChecks: (number) => readGitHubChecks(connection, number),
    threads: (number) => readGitHubThreads(connection, number),
  };
}

/** Issues and pull requests share one row of numbers. */
async function readItem(connection: Connection, number: number): Promise<HostItem | null> {
  const schema = z.extend(linkSchema, { type: z.string(), text: z.string() });
  const fields = `item: issueOrPullRequest(number: $number) {
    type: __typename
    ... on Issue { number url title text: body }
    ... on PullRequest { number url title text: body }
  }`;
  const query = { declared: ", $number: Int!", fields };
  const { item } = await askRepository(connection, z.object({ item: z.nullable(schema) }), query, {
    number,
  });
  if (!item) return null;
  const { type, ...rest } = item;
  return { kind: type === "Issue" ? "issue" : "pull_request", ...rest };
}

function search(connection: Connection, filter: string): Promise<HostLink[]> {
  const query = `query($words: String!, $after: String) {
    search(type: ISSUE, query: $words, first: 100, after: $after) { ${PAGE_INFO} nodes {
      ... on Issue { number url title }
      ... on PullRequest { number url title }
    } }
  }`;
  const words = `repo:${connection.place.project} is:open ${filter} sort:updated-desc`;
  const schema = z.object({ search: pageOf(linkSchema) });
  return allNodes(
    connection,
    async (after) => (await connection.graphql(schema, query, { words, after })).search,
  );
}
