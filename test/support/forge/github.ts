// Every query runs against GitHub's published schema, which checks it and the answer.
import type { GraphQLSchema } from "graphql";
import {
  HOST,
  jobId,
  logOfJob,
  PROJECT,
  stateOfChecks,
  type Pull,
  type Reply,
  type Request,
  type World,
} from "./world";

type Paging = Parameters<World["connection"]>[1];

const SITE = `https://${HOST}/${PROJECT}`;
const STATES = { passed: "SUCCESS", failed: "FAILURE", pending: "PENDING" };

let published: GraphQLSchema | undefined;

export async function answerAsGitHub(world: World, { url, body }: Request): Promise<Reply> {
  const job = new RegExp(`^/api/v3/repos/${PROJECT}/actions/jobs/(\\d+)/logs$`).exec(url.pathname);
  if (job)
    return { status: 302, headers: { location: `https://${HOST}/logs/${job[1]}` }, body: "" };
  const log = url.pathname.startsWith("/logs/") && logOfJob(world, Number(url.pathname.slice(6)));
  if (log) return { body: log };
  if (url.pathname !== "/api/graphql") return { status: 404, body: { message: "Not Found" } };

  const { buildClientSchema, graphql } = await import("graphql");
  const { json } = (await import("@octokit/graphql-schema")).schema;
  published ??= buildClientSchema(json as never, { assumeValid: true });
  const { query, variables } = JSON.parse(body);
  const { data, errors } = await graphql({
    schema: published,
    source: query,
    variableValues: variables,
    rootValue: rootOf(world),
  });
  const typed = errors?.map(({ message, path }) => ({
    message,
    path,
    type: message.startsWith("Could not resolve") ? "NOT_FOUND" : "UNPROCESSABLE",
  }));
  return { body: { data, errors: typed } };
}

function rootOf(world: World) {
  const issues = world.issues.map((it) => ({
    ...it,
    __typename: "Issue",
    url: `${SITE}/issues/${it.number}`,
  }));
  const pulls = world.pulls.map((it) => pullOf(world, it));
  const numbered =
    <T extends { number: number }>(all: T[]) =>
    ({ number }: { number: number }) =>
      all.find((it) => it.number === number) ??
      new Error(`Could not resolve to the number ${number}.`);
  return {
    repository: ({ owner, name }: Record<string, string>) =>
      `${owner}/${name}` !== PROJECT
        ? new Error("Could not resolve to a Repository.")
        : {
            id: "R_1",
            viewerPermission: "WRITE",
            issueOrPullRequest: numbered([...issues, ...pulls]),
            pullRequest: numbered(pulls),
            pullRequests: (args: Paging & { headRefName: string }) =>
              world.connection(
                pulls.filter((it) => it.headRefName === args.headRefName),
                args,
              ),
          },
    search: (args: Paging & { query: string }) => {
      const has = (...words: string[]) =>
        [`repo:${PROJECT}`, ...words].every((it) => args.query.split(" ").includes(it));
      return world.connection(
        [
          ...issues.filter((it) => it.assigned && has("is:issue", "assignee:@me")),
          ...pulls.filter((it) => it.reviewRequested && has("is:pr", "review-requested:@me")),
        ],
        args,
      );
    },
    node: ({ id }: { id: string }) => pulls.flatMap((it) => it.threads).find((it) => it.id === id),
    createPullRequest: ({ input }: { input: Record<string, string> & { draft: boolean } }) => {
      const [branch, owner = "acme"] = input.headRefName.split(":").reverse();
      const { title, body, draft, baseRefName: base } = input;
      const pull = world.openPull({ source: `${owner}/app`, branch, base, title, body, draft });
      return { pullRequest: pullOf(world, pull) };
    },
  };
}

function pullOf(world: World, pull: Pull) {
  const author = { __typename: "User", login: "reviewer" };
  const checks = stateOfChecks(pull);
  const contexts = pull.checks.map((check) => ({
    __typename: "CheckRun",
    name: check.name,
    conclusion: check.state === "pending" ? null : STATES[check.state],
    databaseId: jobId(pull, check),
    detailsUrl: `${SITE}/actions/runs/1/job/${jobId(pull, check)}`,
    checkSuite: { app: { slug: "github-actions" } },
  }));
  const statusCheckRollup = checks && {
    state: STATES[checks],
    contexts: (args: Paging) => world.connection(contexts, args),
  };
  const threads = pull.threads.map(({ path, line, resolved, notes }, index) => ({
    ...{ __typename: "PullRequestReviewThread", id: `${pull.number}-${index}` },
    ...{ path, line, isResolved: !!resolved },
    comments: (args: Paging) =>
      world.connection(
        notes.map((body) => ({ author, body })),
        args,
      ),
  }));
  const isGiven = pull.review && pull.review !== "required";
  const reviews = isGiven ? [{ author, body: "", state: pull.review?.toUpperCase() }] : [];
  return {
    ...pull,
    __typename: "PullRequest",
    url: `${SITE}/pull/${pull.number}`,
    state: pull.state.toUpperCase(),
    isDraft: pull.draft,
    headRefName: pull.branch,
    headRefOid: pull.head,
    baseRefName: pull.base,
    headRepository: {
      nameWithOwner: pull.source,
      viewerPermission: pull.source === PROJECT ? "WRITE" : "READ",
    },
    maintainerCanModify: pull.maintainersMayPush,
    mergeCommit: pull.mergedAs && { oid: pull.mergedAs },
    reviewDecision: pull.review === "required" ? "REVIEW_REQUIRED" : null,
    latestOpinionatedReviews: (args: Paging) => world.connection(reviews, args),
    commits: { nodes: [{ commit: { statusCheckRollup } }] },
    threads,
    reviewThreads: (args: Paging) => world.connection(threads, args),
  };
}
