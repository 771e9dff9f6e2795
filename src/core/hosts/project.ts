import { isForgeOn } from "../config";
import { readGitConfig, webAddressOf } from "../git";
import { defaultBranch } from "../model";
import type { Repository } from "../repository";
import { refused, t } from "../shared";
import { changeHostAnswers, readHostAnswers } from "../store";
import { findProgram } from "../system";
import { kindOfHost, PROGRAMS, type HostKind } from "./known-hosts";

/** A repository on GitHub or GitLab. */
export interface HostProject {
  kind: HostKind;
  host: string;
  /** Such as `owner/name`. */
  project: string;
}

export interface Remotes {
  /** Git's settings of remotes and branches. */
  config: Map<string, string>;
  /** By the remote's name. Only those on a known host. */
  projects: Map<string, HostProject>;
  /** The remote that has the issues and takes the pull requests: for a fork, the original. */
  remote: string;
  home: HostProject;
}

const NAMES = { github: "GitHub", gitlab: "GitLab" };

/** Null unless a remote is on a known host and the setting allows it. Starts neither program. */
export async function findRemotes(repo: Repository): Promise<Remotes | null> {
  if (!isForgeOn(repo)) return null;
  const config = await readGitConfig(repo.git, "^(remote|branch|url)\\.");
  const hasShortNames = [...config.keys()].some((key) => key.endsWith(".insteadof"));
  const projects = new Map<string, HostProject>();
  for (const [key, address] of config) {
    const name = /^remote\.(.+)\.url$/.exec(key)?.[1];
    if (name === undefined) continue;
    let project = projectAt(address);
    if (!project && hasShortNames)
      project = projectAt(
        await repo.git.text(["remote", "get-url", "--", name], { expect: [0, 2] }),
      );
    if (project) projects.set(name, project);
  }
  if (projects.size === 0) return null;
  // `gh repo set-default` and glab's counterpart record the user's choice.
  const chosen = [...projects.keys()].find((name) =>
    ["gh", "glab"].some((it) => config.get(`remote.${name}.${it}-resolved`) === "base"),
  );
  const followed = config.get(`branch.${(await defaultBranch(repo)) ?? ""}.remote`);
  for (const remote of [chosen, "upstream", followed, "origin", ...projects.keys()]) {
    const home = projects.get(remote ?? "");
    if (remote && home) return { config, projects, remote, home };
  }
  return null;
}

/** The same, if the host's program is installed too. */
export async function usableRemotes(repo: Repository): Promise<Remotes | null> {
  const remotes = await findRemotes(repo);
  return remotes && findProgram(PROGRAMS[remotes.home.kind]) ? remotes : null;
}

export async function requireRemotes(repo: Repository): Promise<Remotes> {
  requireForgeOn(repo);
  const remotes = await findRemotes(repo);
  if (remotes) {
    programFor(remotes.home);
    return remotes;
  }
  throw refused("no_host", t("This repository has no remote on GitHub or GitLab."), {
    hint: "For your company's own host: gh auth login --hostname HOST, or the same with glab",
  });
}

export function requireForgeOn(repo: Repository): void {
  if (isForgeOn(repo)) return;
  throw refused("no_host", t('GitHub and GitLab are turned off by the setting "forge".'));
}

export function programFor({ kind }: HostProject): string {
  const file = findProgram(PROGRAMS[kind]);
  if (file) return file;
  throw refused(
    "no_host_program",
    t("This needs {0}, the command of {1}. Install it and log in.", PROGRAMS[kind], NAMES[kind]),
  );
}

/** The project whose issues and pull requests can be used here, if any. */
export async function availableProject(repo: Repository): Promise<HostProject | null> {
  return (await usableRemotes(repo))?.home ?? null;
}

/** What installing the host's program would add. It is said once for a repository. */
export async function takeHint(repo: Repository): Promise<string | null> {
  if (readHostAnswers(repo.store).hinted) return null;
  const kind = (await findRemotes(repo))?.home.kind;
  if (!kind || findProgram(PROGRAMS[kind])) return null;
  await changeHostAnswers(repo.store, (answers) => (answers.hinted = true));
  return t(
    "With {0}, the command of {1}, you could start from issues, open pull requests and see their checks here.",
    PROGRAMS[kind],
    NAMES[kind],
  );
}

export function projectAt(address: string): HostProject | null {
  const url = webAddressOf(address);
  const [host, project] = [url?.host.toLowerCase() ?? "", url?.pathname.slice(1) ?? ""];
  // It becomes part of a request's path.
  const kind = /^[\w.-]+(\/[\w.-]+)+$/.test(project) && kindOfHost(host);
  return kind && (kind === "gitlab" || project.split("/").length === 2)
    ? { kind, host, project }
    : null;
}

export function isSameProject(one: string | null, other: string): boolean {
  return one?.toLowerCase() === other.toLowerCase();
}
