import * as z from "zod/mini";
import type { Repository } from "../repository";
import {
  failed,
  now,
  parseStored,
  printable,
  SECONDS_PER_DAY,
  shorten,
  t,
  WtaskError,
  type Controls,
} from "../shared";
import { changeHostAnswers, readHostAnswers } from "../store";
import { capture } from "../system";
import { PROGRAMS } from "./known-hosts";
import { programFor, type HostProject } from "./project";

interface Reply {
  status: number;
  headers: Map<string, string>;
  body: string;
  /** The program has printed all of it. */
  whole: boolean;
  stderr: string;
}

/** No list is followed further, so that a host cannot keep us asking. */
export const MAX_PAGES = 30;

const QUIET = {
  ...{ GH_NO_UPDATE_NOTIFIER: "1", GH_PROMPT_DISABLED: "1", GH_TELEMETRY: "0", GH_DEBUG: null },
  ...{ GLAB_CHECK_UPDATE: "false", GLAB_SEND_TELEMETRY: "false", GLAB_DEBUG_HTTP: null },
  ...{ NO_COLOR: "1", CLICOLOR_FORCE: null, GH_FORCE_TTY: null, DEBUG: null },
};

const graphqlReply = z.object({
  data: z.optional(z.unknown()),
  errors: z.optional(z.array(z.object({ type: z.optional(z.string()), message: z.string() }))),
});

/** Requests to one project's host, through `gh api` or `glab api`, which hold the login. */
export class Connection {
  constructor(
    private readonly repo: Repository,
    readonly place: HostProject,
    private readonly controls: Controls = {},
  ) {}

  /** What does not exist is null in the answer. Any other error fails all of it. */
  async graphql<T>(schema: z.ZodMiniType<T>, query: string, variables: object): Promise<T> {
    const reply = await this.request("graphql", { query, variables });
    const { data, errors = [] } = this.parse(graphqlReply, reply.body);
    if (errors.some(({ type }) => type?.startsWith("RATE_LIMIT"))) throw await this.limited(reply);
    const error = errors.find(({ type }) => type !== "NOT_FOUND" || query.startsWith("mutation"));
    if (error) throw this.refusal(error.message);
    return this.check(schema, data);
  }

  /** With a body, a POST. */
  async json<T>(schema: z.ZodMiniType<T>, path: string, body?: object): Promise<T> {
    return this.parse(schema, (await this.request(path, body)).body);
  }

  /** Every page of one of GitLab's lists. */
  async pages<T>(
    schema: z.ZodMiniType<T>,
    path: string,
    query: Record<string, string> = {},
  ): Promise<T[]> {
    const all: T[] = [];
    for (let page = 1; page <= MAX_PAGES; page++) {
      const search = new URLSearchParams({ ...query, per_page: "100", page: String(page) });
      const { body, headers } = await this.request(`${path}?${search.toString()}`);
      all.push(...this.parse(z.array(schema), body));
      if (!headers.get("x-next-page")) return all;
    }
    throw this.tooLong();
  }

  async text(path: string): Promise<string> {
    let reply = await this.request(path);
    // Newer gh prints a coloured log only with this option, which older gh refuses.
    const option = "--allow-escape-sequences";
    if (reply.stderr.includes(option)) reply = await this.request(path, undefined, [option]);
    if (!reply.whole) throw this.unreachable(reply.stderr);
    return reply.body;
  }

  tooLong(): WtaskError {
    return failed(
      "host_failed",
      t("{0} has more than {1} pages for this.", this.place.host, MAX_PAGES),
    );
  }

  notFound(): WtaskError {
    const { host, project } = this.place;
    return failed(
      "host_not_found",
      t("{0} has no repository {1} that you may see.", host, project),
    );
  }

  private async request(path: string, body?: object, options: string[] = []): Promise<Reply> {
    const { host, kind } = this.place;
    const until = readHostAnswers(this.repo.store).limited_until[host] ?? 0;
    if (until > now()) throw this.limitError(until);
    const post = ["--method", "POST", "--header", "Content-Type: application/json", "--input", "-"];
    const { succeeded, timedOut, stdout, stderr } = await capture(
      programFor(this.place),
      ["api", "--hostname", host, "--include", ...(body ? post : []), ...options, path],
      {
        cwd: this.repo.commonDir,
        env: QUIET,
        input: body ? JSON.stringify(body) : "",
        timeoutMs: (Number(process.env.WTASK_FORGE_TIMEOUT) || 30) * 1000,
        signal: this.controls.signal,
      },
    );
    if (timedOut) throw failed("host_failed", t("{0} did not answer in time.", host));
    const reply = { ...splitReply(stdout), whole: succeeded, stderr };
    const { status, headers } = reply;
    if (status === 401 || (status === 0 && stderr.includes("auth login"))) {
      const command = `${PROGRAMS[kind]} auth login --hostname ${host}`;
      throw failed("host_login", t("You are not logged in to {0}. Run: {1}", host, command));
    }
    if (status === 0) throw this.unreachable(stderr);
    const isSpent = headers.has("retry-after") || headers.get("x-ratelimit-remaining") === "0";
    if (status === 429 || (status === 403 && (isSpent || /rate limit/i.test(reply.body))))
      throw await this.limited(reply);
    if (status < 300) return reply;
    const reason = `${messageIn(reply.body)} (HTTP ${status})`;
    throw this.refusal(reason, status === 404 ? "host_not_found" : "host_failed");
  }

  /** Keeps every process from asking until the time that the host names. */
  private async limited({ headers }: Reply): Promise<WtaskError> {
    const reset = Number(headers.get("x-ratelimit-reset") ?? headers.get("ratelimit-reset"));
    const isSpent = (headers.get("x-ratelimit-remaining") ?? "0") === "0";
    const wait = Number(headers.get("retry-after")) || (isSpent && reset - now()) || 0;
    const until = now() + Math.min(Math.max(wait, 60), SECONDS_PER_DAY);
    await changeHostAnswers(this.repo.store, (it) => (it.limited_until[this.place.host] = until));
    return this.limitError(until);
  }

  private limitError(until: number): WtaskError {
    const time = new Date(until * 1000).toTimeString().slice(0, 5);
    return failed(
      "rate_limited",
      t("{0} takes no more requests until {1}.", this.place.host, time),
      {
        details: { until },
      },
    );
  }

  private unreachable(stderr: string): WtaskError {
    return failed(
      "host_failed",
      t("{0} could not be reached: {1}", this.place.host, oneLine(stderr)),
    );
  }

  private refusal(
    reason: string,
    code: "host_failed" | "host_not_found" = "host_failed",
  ): WtaskError {
    return failed(code, t("{0} answered: {1}", this.place.host, oneLine(reason)));
  }

  private parse<T>(schema: z.ZodMiniType<T>, body: string): T {
    return this.check(schema, parseStored(z.unknown(), body));
  }

  /** The error quotes nothing, as the answer may hold a stranger's text. */
  private check<T>(schema: z.ZodMiniType<T>, value: unknown): T {
    const result = schema.safeParse(value);
    if (result.success) return result.data;
    throw failed("host_failed", t("The answer of {0} was not understood.", this.place.host));
  }
}

/** Status 0 if no answer came. */
function splitReply(output: string): Pick<Reply, "status" | "headers" | "body"> {
  const [whole = "", status = "0", head = ""] =
    /^HTTP\/\S+ (\d+)[^\n]*\n((?:[^\r\n]+\r?\n)*)\r?\n/.exec(output) ?? [];
  const lines = [...head.matchAll(/^([^:\n]+): *(.*)/gm)];
  return {
    status: Number(status),
    headers: new Map(lines.map(([, name = "", value = ""]) => [name.toLowerCase(), value])),
    body: output.slice(whole.length),
  };
}

function messageIn(body: string): string {
  const { message, error } = parseStored(z.record(z.string(), z.unknown()), body) ?? {};
  const said = message ?? error ?? "";
  return typeof said === "string" ? said : JSON.stringify(said);
}

function oneLine(text: string): string {
  return printable(shorten(text.replace(/\s+/g, " ").trim(), 300));
}
