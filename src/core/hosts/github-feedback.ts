import * as z from "zod/mini";
import { Connection } from "./connection";
import { askRepository } from "./github-pulls";
import { allNodes, PAGE_INFO, pageOf, type FailedCheck, type ReviewThread } from "./host-api";

const optionalText = z.optional(z.nullable(z.string()));

const contextSchema = z.object({
  name: z.string(),
  conclusion: optionalText,
  state: optionalText,
  url: optionalText,
  summary: optionalText,
  databaseId: z.optional(z.nullable(z.number())),
  checkSuite: z.optional(z.object({ app: z.nullable(z.object({ slug: z.string() })) })),
});

const noteSchema = z.object({
  author: z.nullable(z.object({ login: z.string() })),
  body: z.string(),
});

const NOTES = `${PAGE_INFO} nodes { author { login } body }`;
const FAILED = /^(FAILURE|ERROR|TIMED_OUT|CANCELLED|STARTUP_FAILURE|ACTION_REQUIRED)$/;
const NO_PAGE = { nodes: [], pageInfo: { hasNextPage: false, endCursor: null } };

export async function readGitHubChecks(
  connection: Connection,
  number: number,
): Promise<FailedCheck[]> {
  const rollup = z.nullable(z.object({ contexts: pageOf(contextSchema) }));
  const nodes = z.array(z.object({ commit: z.object({ statusCheckRollup: rollup }) }));
  const fields = `commits(last: 1) { nodes { commit { statusCheckRollup {
    contexts(first: 100, after: $after) { ${PAGE_INFO} nodes {
      ... on CheckRun { name conclusion url: detailsUrl summary databaseId checkSuite { app { slug } } }
      ... on StatusContext { name: context state url: targetUrl summary: description }
    } }
  } } } }`;
  const contexts = await allNodes(connection, async (after) => {
    const schema = z.object({ commits: z.object({ nodes }) });
    const { commits } = await askPull(connection, schema, fields, { number, after });
    return commits.nodes[0]?.commit.statusCheckRollup?.contexts ?? NO_PAGE;
  });
  return contexts
    .filter(({ conclusion, state }) => FAILED.test(conclusion ?? state ?? ""))
    .map(({ name, url, summary, databaseId, checkSuite }) => ({
      name,
      url: url ?? null,
      // Only GitHub's own service keeps its logs there.
      readLog: async () =>
        databaseId && checkSuite?.app?.slug === "github-actions"
          ? connection.text(`repos/${connection.place.project}/actions/jobs/${databaseId}/logs`)
          : (summary ?? ""),
    }));
}

export async function readGitHubThreads(
  connection: Connection,
  number: number,
): Promise<ReviewThread[]> {
  const reviews = await allNodes(connection, async (after) => {
    const schema = z.object({ list: pageOf(z.extend(noteSchema, { state: z.string() })) });
    const fields = `list: latestOpinionatedReviews(first: 100, after: $after) {
      ${PAGE_INFO} nodes { author { login } body state }
    }`;
    return (await askPull(connection, schema, fields, { number, after })).list;
  });
  const threads = await allNodes(connection, async (after) => {
    const thread = z.object({
      id: z.string(),
      isResolved: z.boolean(),
      path: z.string(),
      line: z.nullable(z.int()),
      comments: pageOf(noteSchema),
    });
    const fields = `list: reviewThreads(first: 100, after: $after) {
      ${PAGE_INFO} nodes { id isResolved path line comments(first: 100) { ${NOTES} } }
    }`;
    return (
      await askPull(connection, z.object({ list: pageOf(thread) }), fields, { number, after })
    ).list;
  });

  const found: ReviewThread[] = reviews
    .filter(({ state, body }) => state === "CHANGES_REQUESTED" && body)
    .map((review) => ({ path: null, line: null, notes: [noteOf(review)] }));
  for (const { id, path, line, comments } of threads.filter((it) => !it.isResolved)) {
    const next = async (after: string | null): Promise<typeof comments> => {
      const query = `query($id: ID!, $after: String) { node(id: $id) {
        ... on PullRequestReviewThread { comments(first: 100, after: $after) { ${NOTES} } }
      } }`;
      const schema = z.object({ node: z.object({ comments: pageOf(noteSchema) }) });
      return (await connection.graphql(schema, query, { id, after })).node.comments;
    };
    found.push({ path, line, notes: (await allNodes(connection, next, comments)).map(noteOf) });
  }
  return found;
}

function noteOf({ author, body }: z.infer<typeof noteSchema>): ReviewThread["notes"][number] {
  return { author: author?.login ?? "ghost", text: body };
}

async function askPull<T>(
  connection: Connection,
  schema: z.ZodMiniType<T>,
  fields: string,
  variables: { number: number; after: string | null },
): Promise<T> {
  const query = {
    declared: ", $number: Int!, $after: String",
    fields: `pullRequest(number: $number) { ${fields} }`,
  };
  return (await askRepository(connection, z.object({ pullRequest: schema }), query, variables))
    .pullRequest;
}
