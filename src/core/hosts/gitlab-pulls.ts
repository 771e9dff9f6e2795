import * as z from "zod/mini";
import { now } from "../shared";
import { Connection } from "./connection";
import {
  allNodes,
  commitId,
  PAGE_INFO,
  pageOf,
  webUrl,
  type HostHead,
  type HostPullRequest,
  type NewPullRequest,
} from "./host-api";
import { isSameProject } from "./project";

const FIELDS = `iid webUrl state draft createdAt sourceBranch targetBranch diffHeadSha mergeCommitSha
  detailedMergeStatus sourceProject { fullPath } headPipeline { status }
  approved approvedBy(first: 1) { nodes { id } }
  reviewers { nodes { mergeRequestInteraction { reviewState } } }`;

const reviewerSchema = z.object({
  mergeRequestInteraction: z.nullable(z.object({ reviewState: z.nullable(z.string()) })),
});

const requestSchema = z.object({
  iid: z.string().check(z.regex(/^\d+$/)),
  webUrl,
  state: z.string(),
  draft: z.boolean(),
  createdAt: z.string(),
  sourceBranch: z.string(),
  targetBranch: z.string(),
  diffHeadSha: z.nullable(commitId),
  mergeCommitSha: z.nullable(commitId),
  detailedMergeStatus: z.nullable(z.string()),
  sourceProject: z.nullable(z.object({ fullPath: z.string() })),
  headPipeline: z.nullable(z.object({ status: z.string() })),
  approvedBy: z.nullable(z.object({ nodes: z.array(z.unknown()) })),
  approved: z.boolean(),
  reviewers: z.nullable(z.object({ nodes: z.array(reviewerSchema) })),
});

export function gitLabPath(project: string): string {
  return `projects/${encodeURIComponent(project)}`;
}

/** GitLab joins filters with "and", so branches and numbers take a request each. */
export async function readGitLabPulls(
  connection: Connection,
  branches: readonly string[],
  numbers: readonly number[],
): Promise<HostPullRequest[]> {
  const pulls = [
    ...(await readBy(connection, "sourceBranches", branches)),
    ...(await readBy(connection, "iids", numbers.map(String))),
  ];
  return pulls.map(describe);
}

/** After a fast-forward, only the REST API names the squashed commit. */
export async function readGitLabSquash(
  connection: Connection,
  number: number,
): Promise<string | null> {
  const schema = z.object({ squash_commit_sha: z.nullable(commitId) });
  const path = `${gitLabPath(connection.place.project)}/merge_requests/${number}`;
  return (await connection.json(schema, path)).squash_commit_sha;
}

export async function readGitLabHead(connection: Connection, number: number): Promise<HostHead> {
  const userPermissions = z.object({ pushCode: z.boolean() });
  const mergeRequest = z.object({
    state: z.string(),
    sourceBranch: z.string(),
    allowCollaboration: z.nullable(z.boolean()),
    sourceProject: z.nullable(z.object({ fullPath: z.string(), userPermissions })),
  });
  const { project } = await connection.graphql(
    z.object({ project: z.object({ userPermissions, mergeRequest }) }),
    `query($path: ID!, $iid: String!) { project(fullPath: $path) {
      userPermissions { pushCode }
      mergeRequest(iid: $iid) {
        state sourceBranch allowCollaboration sourceProject { fullPath userPermissions { pushCode } }
      }
    } }`,
    { path: connection.place.project, iid: String(number) },
  );
  const { state, sourceBranch, allowCollaboration, sourceProject } = project.mergeRequest;
  const asMaintainer = !!allowCollaboration && project.userPermissions.pushCode;
  return {
    branch: sourceBranch,
    source: sourceProject?.fullPath ?? null,
    canPush: asMaintainer || !!sourceProject?.userPermissions.pushCode,
    open: state === "opened",
  };
}

export async function openGitLabPull(
  connection: Connection,
  { source, branch, base, title, body, draft }: NewPullRequest,
): Promise<HostPullRequest> {
  const { project } = connection.place;
  const original = isSameProject(source, project)
    ? undefined
    : await connection.json(z.object({ id: z.int() }), gitLabPath(project));
  const made = await connection.json(
    z.object({ iid: z.int(), web_url: webUrl, sha: z.nullable(commitId), draft: z.boolean() }),
    `${gitLabPath(source)}/merge_requests`,
    {
      source_branch: branch,
      target_branch: base,
      target_project_id: original?.id,
      title: draft ? `Draft: ${title}` : title,
      description: body,
    },
  );
  return {
    ...{ number: made.iid, url: made.web_url, state: made.draft ? "draft" : "open" },
    ...{ checks: "none", review: "none", head: made.sha ?? "", merged_as: null },
    ...{ base, branch, source, created_at: now() },
  };
}

async function readBy(
  connection: Connection,
  filter: string,
  values: readonly string[],
): Promise<z.infer<typeof requestSchema>[]> {
  if (values.length === 0) return [];
  const query = `query($path: ID!, $values: [String!], $after: String) {
    project(fullPath: $path) {
      list: mergeRequests(${filter}: $values, first: 50, after: $after) { ${PAGE_INFO} nodes { ${FIELDS} } }
    }
  }`;
  const schema = z.object({ project: z.nullable(z.object({ list: pageOf(requestSchema) })) });
  return allNodes(connection, async (after) => {
    const variables = { path: connection.place.project, values, after };
    const { project } = await connection.graphql(schema, query, variables);
    if (!project) throw connection.notFound();
    return project.list;
  });
}

const CHECKS: Record<string, HostPullRequest["checks"]> = {
  SUCCESS: "passed",
  FAILED: "failed",
  CANCELED: "failed",
  SKIPPED: "none",
};

function describe(request: z.infer<typeof requestSchema>): HostPullRequest {
  const { state, draft, headPipeline } = request;
  return {
    number: Number(request.iid),
    url: request.webUrl,
    state: state === "merged" || state === "closed" ? state : draft ? "draft" : "open",
    checks: headPipeline ? (CHECKS[headPipeline.status] ?? "pending") : "none",
    review: reviewOf(request),
    head: request.diffHeadSha ?? "",
    base: request.targetBranch,
    merged_as: request.mergeCommitSha,
    branch: request.sourceBranch,
    source: request.sourceProject?.fullPath ?? null,
    created_at: Date.parse(request.createdAt) / 1000,
  };
}

/** The merge status names only the first obstacle, which may be a draft or an open thread. */
function reviewOf(request: z.infer<typeof requestSchema>): HostPullRequest["review"] {
  const { detailedMergeStatus, reviewers, approved, approvedBy } = request;
  const given = reviewers?.nodes.map((it) => it.mergeRequestInteraction?.reviewState) ?? [];
  if ([detailedMergeStatus, ...given].includes("REQUESTED_CHANGES")) return "changes_requested";
  if (detailedMergeStatus === "NOT_APPROVED") return "required";
  if (!approvedBy?.nodes.length) return "none";
  return approved ? "approved" : "required";
}
