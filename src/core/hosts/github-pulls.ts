import * as z from "zod/mini";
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
  type Page,
} from "./host-api";
import { isSameProject } from "./project";

const FIELDS = `fragment pull on PullRequest {
  number url state isDraft createdAt headRefName headRefOid baseRefName reviewDecision
  headRepository { nameWithOwner }
  mergeCommit { oid }
  latestOpinionatedReviews(first: 100) { nodes { state } }
  commits(last: 1) { nodes { commit { statusCheckRollup { state } } } }
}`;

const state = z.object({ state: z.string() });

const pullSchema = z.object({
  number: z.int(),
  url: webUrl,
  state: z.enum(["OPEN", "CLOSED", "MERGED"]),
  isDraft: z.boolean(),
  createdAt: z.string(),
  headRefName: z.string(),
  headRefOid: commitId,
  baseRefName: z.string(),
  reviewDecision: z.nullable(z.string()),
  headRepository: z.nullable(z.object({ nameWithOwner: z.string() })),
  mergeCommit: z.nullable(z.object({ oid: commitId })),
  latestOpinionatedReviews: z.nullable(z.object({ nodes: z.array(state) })),
  commits: z.object({
    nodes: z.array(z.object({ commit: z.object({ statusCheckRollup: z.nullable(state) }) })),
  }),
});

type Pull = z.infer<typeof pullSchema>;

/** Asks about the repository. `declared` are the variables that `fields` use, each after a comma. */
export async function askRepository<T>(
  connection: Connection,
  schema: z.ZodMiniType<T>,
  {
    declared = "",
    fields,
    fragments = "",
  }: { declared?: string; fields: string; fragments?: string },
  variables: object = {},
): Promise<T> {
  const [owner, name] = connection.place.project.split("/");
  const { repository } = await connection.graphql(
    z.object({ repository: z.nullable(schema) }),
    `query($owner: String!, $name: String!${declared}) {
      repository(owner: $owner, name: $name) { ${fields} }
    } ${fragments}`,
    { owner, name, ...variables },
  );
  if (repository === null) throw connection.notFound();
  return repository;
}

/** One request, and more only for a branch name that many pull requests have had. */
export async function readGitHubPulls(
  connection: Connection,
  branches: readonly string[],
  numbers: readonly number[],
): Promise<HostPullRequest[]> {
  const ofBranch = (variable: string, paging: string): string =>
    `pullRequests(headRefName: $${variable}, ${paging}) { ${PAGE_INFO} nodes { ...pull } }`;
  const found = await askRepository(
    connection,
    z.record(z.string(), z.nullable(z.union([pageOf(pullSchema), pullSchema]))),
    {
      declared: branches.map((_, at) => `, $b${at}: String!`).join(""),
      fields: [
        ...branches.map((_, at) => `b${at}: ${ofBranch(`b${at}`, "first: 10")}`),
        ...numbers.map((number) => `n${number}: pullRequest(number: ${number}) { ...pull }`),
      ].join("\n"),
      fragments: FIELDS,
    },
    Object.fromEntries(branches.map((branch, at) => [`b${at}`, branch])),
  );
  const pulls: Pull[] = [];
  for (const [alias, value] of Object.entries(found)) {
    if (value === null) continue;
    const next = async (after: string | null): Promise<Page<Pull>> => {
      const declared = ", $branch: String!, $after: String";
      const query = {
        declared,
        fields: ofBranch("branch", "first: 100, after: $after"),
        fragments: FIELDS,
      };
      const variables = { branch: branches[Number(alias.slice(1))], after };
      const schema = z.object({ pullRequests: pageOf(pullSchema) });
      return (await askRepository(connection, schema, query, variables)).pullRequests;
    };
    pulls.push(...("nodes" in value ? await allNodes(connection, next, value) : [value]));
  }
  return pulls.map(describe);
}

export async function readGitHubHead(connection: Connection, number: number): Promise<HostHead> {
  const viewerPermission = z.nullable(z.string());
  const pullRequest = z.object({
    state: z.string(),
    headRefName: z.string(),
    maintainerCanModify: z.boolean(),
    headRepository: z.nullable(z.object({ nameWithOwner: z.string(), viewerPermission })),
  });
  const fields = `viewerPermission pullRequest(number: ${number}) {
    state headRefName maintainerCanModify headRepository { nameWithOwner viewerPermission }
  }`;
  const found = await askRepository(connection, z.object({ viewerPermission, pullRequest }), {
    fields,
  });
  const { state, headRefName, maintainerCanModify, headRepository } = found.pullRequest;
  const permissions = [
    headRepository?.viewerPermission,
    maintainerCanModify && found.viewerPermission,
  ];
  return {
    branch: headRefName,
    source: headRepository?.nameWithOwner ?? null,
    canPush: permissions.some((it) => /^(WRITE|MAINTAIN|ADMIN)$/.test(String(it))),
    open: state === "OPEN",
  };
}

export async function openGitHubPull(
  connection: Connection,
  { source, branch, base, title, body, draft }: NewPullRequest,
): Promise<HostPullRequest> {
  const { id } = await askRepository(connection, z.object({ id: z.string() }), { fields: "id" });
  const isFork = !isSameProject(source, connection.place.project);
  const headRefName = isFork ? `${source.slice(0, source.indexOf("/"))}:${branch}` : branch;
  const { createPullRequest } = await connection.graphql(
    z.object({ createPullRequest: z.object({ pullRequest: pullSchema }) }),
    `mutation($input: CreatePullRequestInput!) {
      createPullRequest(input: $input) { pullRequest { ...pull } }
    } ${FIELDS}`,
    { input: { repositoryId: id, baseRefName: base, headRefName, title, body, draft } },
  );
  return describe(createPullRequest.pullRequest);
}

const CHECKS: Record<string, HostPullRequest["checks"]> = {
  SUCCESS: "passed",
  FAILURE: "failed",
  ERROR: "failed",
};

function describe(pull: Pull): HostPullRequest {
  const rollup = pull.commits.nodes[0]?.commit.statusCheckRollup;
  const states = {
    OPEN: pull.isDraft ? "draft" : "open",
    CLOSED: "closed",
    MERGED: "merged",
  } as const;
  return {
    number: pull.number,
    url: pull.url,
    state: states[pull.state],
    checks: rollup ? (CHECKS[rollup.state] ?? "pending") : "none",
    review: reviewOf(pull),
    head: pull.headRefOid,
    base: pull.baseRefName,
    merged_as: pull.mergeCommit?.oid ?? null,
    branch: pull.headRefName,
    source: pull.headRepository?.nameWithOwner ?? null,
    created_at: Date.parse(pull.createdAt) / 1000,
  };
}

/** GitHub has a decision only where the branch requires reviews. */
function reviewOf({ reviewDecision, latestOpinionatedReviews }: Pull): HostPullRequest["review"] {
  const given = latestOpinionatedReviews?.nodes.map((it) => it.state) ?? [];
  const all = reviewDecision ? [reviewDecision] : given;
  if (all.includes("CHANGES_REQUESTED")) return "changes_requested";
  if (all.includes("APPROVED")) return "approved";
  return reviewDecision ? "required" : "none";
}
