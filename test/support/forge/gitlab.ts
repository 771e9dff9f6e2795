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

type Filter = Parameters<World["connection"]>[1] & { sourceBranches?: string[]; iids?: string[] };

const SITE = `https://${HOST}/${PROJECT}`;
const [PROJECT_ID, USER_ID] = [41, 7];
const NOT_FOUND = { status: 404, body: { message: "404 Not found" } };

// No package has GitLab's schema. This is the part that we use, after GitLab's own source.
const SCHEMA = `
  type Query { project(fullPath: ID!): Project }
  type Project {
    fullPath: ID!
    userPermissions: ProjectPermissions!
    mergeRequest(iid: String!): MergeRequest
    mergeRequests(sourceBranches: [String!], iids: [String!], first: Int, after: String): Requests
  }
  type ProjectPermissions { pushCode: Boolean! }
  type Requests { nodes: [MergeRequest] pageInfo: PageInfo! }
  type PageInfo { hasNextPage: Boolean! endCursor: String }
  type MergeRequest {
    iid: String! webUrl: String state: State! draft: Boolean! createdAt: String!
    sourceBranch: String! targetBranch: String! diffHeadSha: String mergeCommitSha: String
    detailedMergeStatus: MergeStatus sourceProject: Project headPipeline: Pipeline
    allowCollaboration: Boolean approved: Boolean! approvedBy(first: Int): Users reviewers: Reviewers
  }
  enum State { opened closed locked merged }
  enum MergeStatus { MERGEABLE NOT_APPROVED REQUESTED_CHANGES DISCUSSIONS_NOT_RESOLVED }
  type Pipeline { status: PipelineStatus! }
  enum PipelineStatus { SUCCESS FAILED RUNNING }
  type Users { nodes: [User] }
  type User { id: ID! }
  type Reviewers { nodes: [Reviewer] }
  type Reviewer { mergeRequestInteraction: Interaction }
  type Interaction { reviewState: ReviewState }
  enum ReviewState { UNREVIEWED APPROVED REQUESTED_CHANGES }
`;

export async function answerAsGitLab(world: World, request: Request): Promise<Reply> {
  if (request.url.pathname !== "/api/graphql") return answerRest(world, request);
  const { buildSchema, graphql } = await import("graphql");
  const { query, variables } = JSON.parse(request.body);
  const all = world.pulls.toReversed().map(requestOf);
  const project = {
    userPermissions: { pushCode: true },
    mergeRequest: ({ iid }: { iid: string }) => all.find((it) => it.iid === iid),
    mergeRequests: ({ sourceBranches, iids, ...paging }: Filter) =>
      world.connection(
        all.filter(
          (it) =>
            (sourceBranches?.includes(it.sourceBranch) ?? true) && (iids?.includes(it.iid) ?? true),
        ),
        paging,
      ),
  };
  const rootValue = {
    project: ({ fullPath }: { fullPath: string }) => (fullPath === PROJECT ? project : null),
  };
  return {
    body: await graphql({
      schema: buildSchema(SCHEMA),
      source: query,
      variableValues: variables,
      rootValue,
    }),
  };
}

function requestOf(pull: Pull) {
  const checks = stateOfChecks(pull);
  const holds = {
    required: "NOT_APPROVED",
    changes_requested: "REQUESTED_CHANGES",
    approved: "MERGEABLE",
  };
  const reviewStates = {
    required: "UNREVIEWED",
    changes_requested: "REQUESTED_CHANGES",
    approved: "APPROVED",
  };
  return {
    ...pull,
    iid: String(pull.number),
    webUrl: `${SITE}/-/merge_requests/${pull.number}`,
    state: pull.state === "open" ? "opened" : pull.state,
    sourceBranch: pull.branch,
    targetBranch: pull.base,
    diffHeadSha: pull.head,
    // It merges by fast-forward, so only the REST API names the commit.
    mergeCommitSha: null,
    // It names only the first obstacle.
    detailedMergeStatus: pull.threads.some(({ resolved }) => !resolved)
      ? "DISCUSSIONS_NOT_RESOLVED"
      : holds[pull.review ?? "approved"],
    sourceProject: {
      fullPath: pull.source,
      userPermissions: { pushCode: pull.source === PROJECT },
    },
    allowCollaboration: pull.maintainersMayPush,
    headPipeline: checks && {
      status: { passed: "SUCCESS", failed: "FAILED", pending: "RUNNING" }[checks],
    },
    // One approval is given, whether or not it is enough.
    approvedBy: { nodes: pull.review ? [{ id: "1" }] : [] },
    approved: pull.review !== "required",
    reviewers: {
      nodes: pull.review
        ? [{ mergeRequestInteraction: { reviewState: reviewStates[pull.review] } }]
        : [],
    },
  };
}

function answerRest(world: World, { method, url, body }: Request): Reply {
  const [top, project, what, id, part] = url.pathname.split("/").slice(3).map(decodeURIComponent);
  const asked = (name: string) => url.searchParams.get(name);
  const page = (all: unknown[]): Reply => {
    const [number, size] = [
      Number(asked("page")),
      Math.min(Number(asked("per_page")), world.pageSize),
    ];
    const next = number * size < all.length ? String(number + 1) : "";
    return {
      headers: { "x-next-page": next },
      body: all.slice((number - 1) * size, number * size),
    };
  };
  if (top === "user") return { body: { id: USER_ID } };
  if (method === "POST" && what === "merge_requests")
    return openRequest(world, project, JSON.parse(body));
  if (project !== PROJECT && project !== String(PROJECT_ID)) return NOT_FOUND;
  if (!what) return { body: { id: PROJECT_ID } };

  if (what === "issues") {
    const issues = world.issues.map(({ number, title, body, assigned }) => ({
      ...{ iid: number, title, description: body || null, assigned },
      web_url: `${SITE}/-/issues/${number}`,
    }));
    if (!id)
      return page(issues.filter((it) => it.assigned && asked("assignee_id") === String(USER_ID)));
    const issue = issues.find(({ iid }) => iid === Number(id));
    return issue ? { body: issue } : NOT_FOUND;
  }
  if (what === "jobs") {
    const log = logOfJob(world, Number(id));
    return log ? { body: log } : NOT_FOUND;
  }
  if (!id) {
    const isMine = asked("reviewer_id") === String(USER_ID);
    return page(world.pulls.filter((it) => it.reviewRequested && isMine).map(restRequestOf));
  }
  const pull = world.pulls.find(({ number }) => number === Number(id));
  if (!pull) return NOT_FOUND;
  if (part === "bridges") return page([]);
  if (part === "jobs") {
    const jobs = pull.checks.filter(({ state }) => state === asked("scope"));
    return page(
      jobs.map((it) => ({
        ...{ id: jobId(pull, it), name: it.name, allow_failure: false },
        web_url: `${SITE}/-/jobs/${jobId(pull, it)}`,
      })),
    );
  }
  if (part !== "discussions") return { body: restRequestOf(pull) };
  return page(
    pull.threads.map(({ path, line, resolved = false, notes }) => ({
      notes: notes.map((body) => ({
        ...{ body, author: { username: "reviewer" }, system: false, resolvable: true, resolved },
        position: { new_path: path, new_line: line },
      })),
    })),
  );
}

function openRequest(world: World, source: string, wanted: Record<string, string>): Reply {
  const { source_branch: branch, target_branch: base, title, description: body } = wanted;
  try {
    if (source !== PROJECT && Number(wanted.target_project_id) !== PROJECT_ID)
      throw new Error("Wrong project");
    const draft = title.startsWith("Draft: ");
    const pull = world.openPull({
      source,
      branch,
      base,
      body,
      draft,
      title: title.replace(/^Draft: /, ""),
    });
    return { status: 201, body: restRequestOf(pull) };
  } catch (error) {
    return { status: 409, body: { message: [(error as Error).message] } };
  }
}

function restRequestOf(pull: Pull) {
  return {
    ...{ iid: pull.number, title: pull.title, draft: pull.draft, sha: pull.head },
    web_url: `${SITE}/-/merge_requests/${pull.number}`,
    squash_commit_sha: pull.mergedAs,
    head_pipeline: pull.checks.length > 0 ? { id: pull.number, project_id: PROJECT_ID } : null,
  };
}
