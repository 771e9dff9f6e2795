import * as z from "zod/mini";
import { hasErrorCode } from "../shared";
import { Connection } from "./connection";
import {
  gitLabPath,
  openGitLabPull,
  readGitLabHead,
  readGitLabPulls,
  readGitLabSquash,
} from "./gitlab-pulls";
import {
  webUrl,
  type FailedCheck,
  type HostApi,
  type HostItem,
  type HostLink,
  type ReviewThread,
} from "./host-api";

const linkSchema = z.object({ iid: z.int(), web_url: webUrl, title: z.string() });
const pipelineSchema = z.object({ id: z.int(), project_id: z.int() });

const jobSchema = z.object({
  id: z.int(),
  name: z.string(),
  web_url: z.string(),
  allow_failure: z.boolean(),
});

const noteSchema = z.object({
  body: z.string(),
  author: z.object({ username: z.string() }),
  system: z.boolean(),
  resolvable: z.boolean(),
  resolved: z.optional(z.nullable(z.boolean())),
  position: z.nullish(z.object({ new_path: z.nullish(z.string()), new_line: z.nullish(z.int()) })),
});

export function gitLab(connection: Connection): HostApi {
  const root = gitLabPath(connection.place.project);
  const list = async (what: string, filter: Record<string, string>): Promise<HostLink[]> => {
    const query = { state: "opened", order_by: "updated_at", ...filter };
    return (await connection.pages(linkSchema, `${root}/${what}`, query)).map(linkOf);
  };
  return {
    templates: [".gitlab/merge_request_templates/default.md"],
    item: (number) => readIssue(connection, `${root}/issues/${number}`),
    inbox: async () => {
      const me = String((await connection.json(z.object({ id: z.int() }), "user")).id);
      return {
        issues: await list("issues", { assignee_id: me }),
        reviews: await list("merge_requests", { reviewer_id: me }),
      };
    },
    pullRequests: (branches, numbers) => readGitLabPulls(connection, branches, numbers),
    squashOf: (number) => readGitLabSquash(connection, number),
    head: (number) => readGitLabHead(connection, number),
    open: (wanted) => openGitLabPull(connection, wanted),
    failedChecks: (number) => readJobs(connection, `${root}/merge_requests/${number}`),
    threads: (number) =>
      readDiscussions(connection, `${root}/merge_requests/${number}/discussions`),
  };
}

async function readIssue(connection: Connection, path: string): Promise<HostItem | null> {
  try {
    const issue = await connection.json(
      z.extend(linkSchema, { description: z.nullable(z.string()) }),
      path,
    );
    return { kind: "issue", ...linkOf(issue), text: issue.description ?? "" };
  } catch (error) {
    if (hasErrorCode(error, "host_not_found")) return null;
    throw error;
  }
}

/** A fork's pipeline runs in the fork. A bridge is a job that starts another pipeline, and has no log. */
async function readJobs(connection: Connection, path: string): Promise<FailedCheck[]> {
  const schema = z.object({ head_pipeline: z.nullish(pipelineSchema) });
  const pipeline = (await connection.json(schema, path)).head_pipeline;
  if (!pipeline) return [];
  const project = `projects/${pipeline.project_id}`;
  const checks: FailedCheck[] = [];
  for (const kind of ["jobs", "bridges"]) {
    const jobs = await connection.pages(jobSchema, `${project}/pipelines/${pipeline.id}/${kind}`, {
      scope: "failed",
    });
    for (const { id, name, web_url } of jobs.filter((it) => !it.allow_failure)) {
      const readLog = async (): Promise<string> =>
        kind === "jobs" ? connection.text(`${project}/jobs/${id}/trace`) : "";
      checks.push({ name, url: web_url, readLog });
    }
  }
  return checks;
}

async function readDiscussions(connection: Connection, path: string): Promise<ReviewThread[]> {
  return (await connection.pages(z.object({ notes: z.array(noteSchema) }), path))
    .filter(({ notes }) => notes.some(({ resolvable, resolved }) => resolvable && !resolved))
    .map(({ notes }) => ({
      path: notes[0]?.position?.new_path ?? null,
      line: notes[0]?.position?.new_line ?? null,
      notes: notes.flatMap(({ system, author, body }) =>
        system ? [] : { author: author.username, text: body },
      ),
    }));
}

function linkOf({ iid, web_url, title }: z.infer<typeof linkSchema>): HostLink {
  return { number: iid, url: web_url, title };
}
