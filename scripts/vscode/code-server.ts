import { execFile, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { getCodeServer } from "./code-server-install";
import { makeProfile, type Settings } from "./profile";

export interface CodeServerOptions {
  /** Packages to install first. */
  extensions?: string[];
  settings?: Settings;
  /** With workspace trust on, as for a new user, folders open in Restricted Mode. */
  workspaceTrust?: boolean;
  /** Without one, anyone who can reach the loopback port is let in. */
  password?: string;
  /** Added to the environment of extensions and terminals. */
  env?: Record<string, string>;
}

export interface CodeServer {
  host: string;
  /** The address of a window on this folder or `.code-workspace` file, or of an empty window. */
  urlOf(path?: string): string;
  stop(): Promise<void>;
}

const running = new Set<() => void>();
process.on("exit", () => running.forEach((cleanUp) => cleanUp()));
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

/** Starts VS Code for the browser on a free loopback port. It ends with this process at the latest. */
export async function startCodeServer(options: CodeServerOptions = {}): Promise<CodeServer> {
  const { node, entry } = await getCodeServer();
  const profile = mkdtempSync(join(tmpdir(), "wtask-code-"));
  let server: ChildProcess | undefined = undefined;
  const cleanUp = (): void => {
    running.delete(cleanUp);
    if (server) killGroup(server);
    rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
  };
  running.add(cleanUp);

  const config = join(profile, "config.yaml");
  const { password } = options;
  writeFileSync(
    config,
    JSON.stringify(password ? { auth: "password", password } : { auth: "none" }),
  );
  const common = [entry, `--config=${config}`, ...makeProfile(profile, options.settings)];
  const env = serverEnvironment(options.env);
  for (const vsix of options.extensions ?? []) {
    await promisify(execFile)(node, [...common, "--install-extension", vsix], { env });
  }

  server = spawn(
    node,
    [
      ...common,
      "--bind-addr=127.0.0.1:0",
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-proxy",
      "--ignore-last-opened",
      ...(options.workspaceTrust ? [] : ["--disable-workspace-trust"]),
    ],
    { env, detached: true, stdio: ["ignore", "pipe", "pipe"] },
  );
  const exited = once(server, "exit");
  const host = await listeningHost(server);
  return {
    host,
    urlOf: (path) => `http://${host}/?${new URLSearchParams(windowQuery(path))}`,
    async stop() {
      cleanUp();
      await exited;
    },
  };
}

function windowQuery(path: string | undefined): Record<string, string> {
  if (path === undefined) return { ew: "true" };
  return path.endsWith(".code-workspace") ? { workspace: path } : { folder: path };
}

function serverEnvironment(extra: Record<string, string> = {}): NodeJS.ProcessEnv {
  // These would override the port and the password, or hand the call to the editor we run in.
  const steersCodeServer = /^(PORT|(HASHED_)?PASSWORD|CODE_SERVER_.*|VSCODE_.*)$/;
  const inherited = Object.entries(process.env).filter(([name]) => !steersCodeServer.test(name));
  return { ...Object.fromEntries(inherited), EXTENSIONS_GALLERY: "{}", ...extra };
}

function listeningHost(server: ChildProcess): Promise<string> {
  return new Promise((resolve, reject) => {
    let output = "";
    const read = (chunk: Buffer): void => {
      output = (output + chunk.toString()).slice(-10_000);
      const host = /listening on http:\/\/(127\.0\.0\.1:\d+)\//.exec(output)?.[1];
      if (host) resolve(host);
    };
    server.stdout?.on("data", read);
    server.stderr?.on("data", read);
    server.on("close", () => reject(new Error(`code-server did not start:\n${output}`)));
  });
}

/** Extension hosts and file watchers are in the server's process group. */
function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // The group has already ended.
  }
}
