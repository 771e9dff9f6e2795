import { statSync } from "node:fs";
import { join, posix } from "node:path";
import { inFolder, PORTS_PER_WORKTREE } from "../config";
import { ifPresent, readTextIfPresent } from "../system";
import { readManifest, type FoundInstall } from "./found-installs";

export interface FoundServers {
  serve: Record<string, string>;
  env: Record<string, string>;
}

interface Server {
  name: string;
  folder: string;
  command: string;
}

interface Setting {
  folder: string;
  name: string;
  value: string;
}

/** In the order in which a later one wins. */
const ENV_FILES = [".env", ".env.development", ".env.local", ".env.development.local"];
/** Enough for ports and addresses. Node's own parser takes a stray line as part of the next name. */
const ASSIGNMENT = /^\s*(?:export\s+)?([A-Za-z_]\w*)\s*=\s*["'`]?([^"'`#]*)/;
/** A port of the app itself. Any other word may name a database, whose port must stay. */
const OWN_PORT =
  /^((API|APP|WEB|SERVER|CLIENT|FRONT|FRONTEND|BACK|BACKEND|HTTP|DEV|UI|WS|HMR|VITE|NEXT|NUXT|REACT|PUBLIC|NODE|EXPRESS|FLASK|DJANGO|RAILS|STORYBOOK|ADMIN)_)*PORT$/;
const LOOPBACK = String.raw`(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\])`;
/** It goes into a file that may be committed, so nothing in it can be a secret. */
const ADDRESS = new RegExp(
  String.raw`^((?:(?:http|ws)s?://)?${LOOPBACK}:)(\d+)((?:/[a-z]{0,12}\d?)*)$`,
);
/** These take `PORT` for themselves, whoever it was meant for. */
const TAKES_PORT = /\b(next|nuxt|nuxi|react-scripts|vue-cli-service)\b/;

/** Servers from `dev` scripts, and variables that move the ports in the `.env` files of `folders`. */
export function findServers(
  mainPath: string,
  installs: readonly FoundInstall[],
  folders: readonly string[],
): FoundServers {
  const servers = findDevScripts(mainPath, installs);
  const all = [...new Set([".", ...installs.map(({ folder }) => folder), ...folders])];
  const settings = all.flatMap((folder) => readEnv(mainPath, folder));
  const env: Record<string, string> = {};
  /** From a fixed port to its place among the ten. The n-th server gets the n-th. */
  const offsets = new Map<string, number>();
  const placeholder = (offset: number): string => (offset ? `\${port+${offset}}` : "${port}");

  const ports = settings.filter((it) => isOwnPort(it, settings));
  const plain = ports.filter(({ name }) => name === "PORT");
  if (servers.length > 1) {
    for (const [index, { folder }] of servers.entries()) {
      const port = plain.find((it) => it.folder === folder)?.value;
      if (port && !offsets.has(port)) offsets.set(port, index);
    }
  } else if (plain[0] && agree(plain, "PORT")) {
    const isForAnother = (folder: string): boolean =>
      folder !== "." &&
      !plain.some((it) => it.folder === folder) &&
      TAKES_PORT.test(devScript(mainPath, folder) ?? "");
    if (plain[0].folder === "." || !all.some(isForAnother)) {
      offsets.set(plain[0].value, 0);
      env.PORT = placeholder(0);
    }
  }
  let next = Math.max(servers.length, 1);
  for (const { name, value } of ports) {
    if (name === "PORT" || !agree(settings, name)) continue;
    if (!offsets.has(value) && next < PORTS_PER_WORKTREE) offsets.set(value, next++);
    const offset = offsets.get(value);
    if (offset !== undefined) env[name] = placeholder(offset);
  }

  for (const { name, value } of settings) {
    const addresses = value.split(",").map((it) => ADDRESS.exec(it.trim()));
    if (!addresses.every((it) => it !== null) || !agree(settings, name)) continue;
    if (!addresses.some(([, , port = ""]) => offsets.has(port))) continue;
    env[name] = addresses
      .map(([whole, start = "", port = "", path = ""]) => {
        const offset = offsets.get(port);
        return offset === undefined ? whole : start + placeholder(offset) + path;
      })
      .join(",");
  }
  return { serve: Object.fromEntries(servers.map((it) => [it.name, it.command])), env };
}

/** The top's script, which usually starts all the rest; else that of each folder with a lock file. */
function findDevScripts(mainPath: string, installs: readonly FoundInstall[]): Server[] {
  const js = installs.filter(({ manager }) => manager.language === "js");
  const folders = devScript(mainPath, ".") ? ["."] : js.map(({ folder }) => folder);
  const servers = folders
    .filter((folder) => devScript(mainPath, folder))
    .map((folder) => {
      const program = js.find((it) => it.folder === folder)?.manager.install.split(" ")[0] ?? "npm";
      return { folder, command: inFolder(folder, `${program} run dev`) };
    });
  const nameOf = (path: string): string =>
    path.replace(/[^A-Za-z0-9]+/g, "-").replace(/^-|-$/g, "");
  const names = servers.map(({ folder }) => nameOf(posix.basename(folder)) || "web");
  const areDistinct = new Set(names).size === names.length;
  return servers
    .map((it, index) => ({
      ...it,
      name: `${names[index] ?? ""}${areDistinct ? "" : `-${index + 1}`}`,
    }))
    .slice(0, PORTS_PER_WORKTREE);
}

function devScript(mainPath: string, folder: string): string | null {
  const script = readManifest(join(mainPath, folder))?.scripts.dev;
  return typeof script === "string" && script.trim() !== "" ? script : null;
}

function readEnv(mainPath: string, folder: string): Setting[] {
  const values = new Map<string, string>();
  for (const file of ENV_FILES.map((name) => join(mainPath, folder, name))) {
    // A Python environment is often called .env, and a password manager's is a pipe.
    if (!ifPresent(() => statSync(file))?.isFile()) continue;
    for (const line of (readTextIfPresent(file) ?? "").split(/\r\n?|\n/)) {
      const [, name, value = ""] = ASSIGNMENT.exec(line) ?? [];
      if (name) values.set(name, value.trim());
    }
  }
  return [...values].map(([name, value]) => ({ folder, name, value }));
}

/** Beside `API_HOST=example.com`, `API_PORT` is somebody else's. */
function isOwnPort({ folder, name, value }: Setting, all: readonly Setting[]): boolean {
  const host = all.find(
    (it) => it.folder === folder && it.name === name.replace(/_PORT$/, "_HOST"),
  );
  const isLocal = name === "PORT" || !host?.value || new RegExp(LOOPBACK).test(host.value);
  return OWN_PORT.test(name) && /^\d{4,5}$/.test(value) && isLocal;
}

/** One variable serves all folders, so it cannot stand in for values that differ. */
function agree(settings: readonly Setting[], name: string): boolean {
  return new Set(settings.filter((it) => it.name === name).map(({ value }) => value)).size === 1;
}
