import { homedir } from "node:os";
import { join } from "node:path";
import { readTextIfPresent } from "../system";

export type HostKind = "github" | "gitlab";

export const PROGRAMS = { github: "gh", gitlab: "glab" } as const;

/**
 * Which program knows this host. A name such as `github.example.com` proves nothing, and both
 * programs would send a token from the environment to any host that they are given.
 */
export function kindOfHost(host: string): HostKind | null {
  if (host === "github.com" || host.endsWith(".ghe.com")) return "github";
  if (host === "gitlab.com") return "gitlab";
  const { GH_HOST, GITLAB_HOST, GITLAB_URI, GL_HOST } = process.env;
  if (isNamed(host, [GH_HOST]) || isListed(host, ghFiles())) return "github";
  if (isNamed(host, [GITLAB_HOST, GITLAB_URI, GL_HOST]) || isListed(host, glabFiles()))
    return "gitlab";
  return null;
}

function isNamed(host: string, values: (string | undefined)[]): boolean {
  return values.some((it) => it?.toLowerCase().replace(/^https?:\/\/|\/+$/g, "") === host);
}

/** Both keep a YAML key for each host that the user has logged in to. */
function isListed(host: string, files: string[]): boolean {
  return (
    /[.:]/.test(host) &&
    files
      .flatMap((file) => readTextIfPresent(file)?.toLowerCase().split("\n") ?? [])
      .some((line) => line.trim().replace(/["']/g, "") === `${host}:`)
  );
}

function ghFiles(): string[] {
  const { GH_CONFIG_DIR, XDG_CONFIG_HOME, APPDATA } = process.env;
  const folder =
    GH_CONFIG_DIR ||
    (XDG_CONFIG_HOME && join(XDG_CONFIG_HOME, "gh")) ||
    (APPDATA && join(APPDATA, "GitHub CLI")) ||
    join(homedir(), ".config", "gh");
  return [join(folder, "hosts.yml")];
}

function glabFiles(): string[] {
  const { GLAB_CONFIG_DIR, XDG_CONFIG_HOME, LOCALAPPDATA } = process.env;
  if (GLAB_CONFIG_DIR) return [join(GLAB_CONFIG_DIR, "config.yml")];
  const onMac = join(homedir(), "Library", "Application Support");
  return [join(homedir(), ".config"), XDG_CONFIG_HOME, LOCALAPPDATA, onMac].flatMap((folder) =>
    folder ? join(folder, "glab-cli", "config.yml") : [],
  );
}
