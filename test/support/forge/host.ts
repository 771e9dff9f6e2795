// A stand-in for GitHub or GitLab. The real gh and glab talk to it, from a network namespace that
// has only loopback, so they can reach nothing else.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { shellWord } from "../../../src/core/shared/text";
import { findProgram } from "../../../src/core/system/programs";
import { cloneRepository, git, makeRepository, read, temporaryFolder, write } from "../sandbox";
import { answerAsGitHub } from "./github";
import { answerAsGitLab } from "./gitlab";
import { HOST, PROJECT, World, type Reply, type Request } from "./world";

export type Kind = "github" | "gitlab";

const TOKEN = "stand-in-token";
const PORT = 8080;
const programs = { gh: findProgram("gh"), glab: findProgram("glab") };
const ip = findProgram("ip", { path: `${process.env.PATH}${delimiter}/usr/sbin` });
const canRun =
  programs.gh && programs.glab && ip && spawnSync("unshare", ["-rn", "true"]).status === 0;

/** Skips where gh, glab or network namespaces are missing. */
export const describeWithHosts = (title: string, suite: (this: Mocha.Suite) => void) =>
  (canRun ? describe : describe.skip)(title, suite);

export class StandInHost extends World {
  readonly requests: Request[] = [];
  /** Answers in place of the host. */
  trouble: Reply | "hang" | null = null;
  /** For a process that is to find gh and glab, logged in to this host. */
  readonly env: Record<string, string>;
  /** The project's bare repository. */
  readonly bare: string;
  private readonly home = temporaryFolder();
  private readonly socket = join(this.home, "socket");
  private readonly server = createServer((request, response) => void this.serve(request, response));

  constructor(
    readonly kind: Kind,
    files: Record<string, string>,
  ) {
    super();
    this.bare = cloneRepository(makeRepository(files), "--bare");
    this.repositories.set(PROJECT, this.bare);
    this.env = this.installPrograms();
  }

  async listen() {
    await once(this.server.listen(this.socket).unref(), "listening");
    return this;
  }

  close() {
    this.server.close().closeAllConnections();
  }

  /** How often gh or glab has been started. */
  get starts() {
    return read(this.home, "starts").length;
  }

  /** A clone whose origin has the host's address. Git itself goes to the bare repositories. */
  clone(project = PROJECT) {
    const clone = cloneRepository(this.repositories.get(project) ?? this.bare);
    for (const [name, bare] of this.repositories)
      git(clone, "config", `url.${bare}.insteadOf`, addressOf(name));
    git(clone, "remote", "set-url", "origin", addressOf(project));
    if (project !== PROJECT) git(clone, "remote", "add", "--fetch", "upstream", addressOf(PROJECT));
    return clone;
  }

  /** Returns its bare repository. */
  fork(project: string) {
    const bare = cloneRepository(this.bare, "--bare");
    this.repositories.set(project, bare);
    return bare;
  }

  /** Squashes a pull request, with `resolved` as what a conflict was resolved to. Returns the commit. */
  merge(number: number, resolved: Record<string, string> = {}) {
    this.followBranches();
    const pull = this.pulls.find((it) => it.number === number)!;
    const work = cloneRepository(this.bare, "--branch", pull.base);
    git(work, "fetch", this.repositories.get(pull.source)!, pull.branch);
    git(work, "merge", "--squash", "--strategy-option=theirs", "FETCH_HEAD");
    write(work, resolved);
    git(work, "commit", "--all", "-m", `${pull.title} (#${number})`);
    git(work, "push", "origin", pull.base);
    pull.state = "merged";
    return (pull.mergedAs = git(work, "rev-parse", "HEAD"));
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse) {
    const { method = "", headers } = incoming;
    const url = new URL(incoming.url ?? "", `https://${HOST}`);
    const request = { method, headers, url, body: await text(incoming) };
    this.requests.push(request);
    if (this.trouble === "hang") return;
    this.followBranches();
    const isLoggedIn = `${headers.authorization} ${headers["private-token"]}`.includes(TOKEN);
    const answer = this.kind === "github" ? answerAsGitHub : answerAsGitLab;
    const {
      status = 200,
      body,
      ...reply
    } = this.trouble ?? (isLoggedIn ? await answer(this, request) : { status: 401, body: {} });
    const isText = typeof body === "string";
    response.writeHead(status, {
      "content-type": isText ? "text/plain" : "application/json",
      ...reply.headers,
    });
    response.end(isText ? body : JSON.stringify(body));
  }

  private installPrograms() {
    const { home, socket, kind } = this;
    const script = (...command: string[]) =>
      `#!/bin/sh\nprintf . >> ${shellWord(join(home, "starts"))}\n` +
      `exec env -i HOME=${shellWord(home)} PATH="$PATH" GH_TELEMETRY=0 GH_NO_UPDATE_NOTIFIER=1 ` +
      `GLAB_CHECK_UPDATE=false unshare -rn ${command.map(shellWord).join(" ")} "$@"\n`;
    const withLoopback = ["sh", "-c", `${ip} link set lo up && exec "$@"`, "sh"];
    const relay = [process.execPath, join(__dirname, "relay.mjs"), socket, String(PORT)];
    const glabHost = `  ${HOST}:\n    token: ${TOKEN}\n    api_protocol: http\n    api_host: 127.0.0.1:${PORT}\n`;
    write(home, {
      starts: "",
      "bin/gh": script(programs.gh!),
      "bin/glab": script(...withLoopback, ...relay, programs.glab!),
      ".config/gh/config.yml": `version: "1"\nhttp_unix_socket: ${socket}\n`,
      ".config/gh/hosts.yml":
        kind === "github" ? `${HOST}:\n  user: me\n  oauth_token: ${TOKEN}\n` : "",
      ".config/glab-cli/config.yml": `telemetry: false\nhosts:\n${kind === "gitlab" ? glabHost : ""}`,
    });
    for (const name of ["gh", "glab"]) fs.chmodSync(join(home, "bin", name), 0o755);
    fs.chmodSync(join(home, ".config/glab-cli/config.yml"), 0o600);
    return {
      PATH: `${join(home, "bin")}${delimiter}${process.env.PATH}`,
      XDG_CONFIG_HOME: join(home, ".config"),
      GH_CONFIG_DIR: join(home, ".config/gh"),
      GLAB_CONFIG_DIR: join(home, ".config/glab-cli"),
    };
  }
}

/** `files` are in the project's first commit. */
export function startHost(kind: Kind, files: Record<string, string> = {}) {
  return new StandInHost(kind, files).listen();
}

/** As if the last request were more than a minute ago. */
export function letAMinutePass(main: string) {
  const file = join(main, ".git", "wtask", "forge.json");
  if (fs.existsSync(file))
    fs.writeFileSync(file, JSON.stringify({ ...JSON.parse(read(file)), asked_at: 0 }));
}

function addressOf(project: string) {
  return `https://${HOST}/${project}.git`;
}
