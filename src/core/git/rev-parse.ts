import { resolve } from "node:path";
import { canonical } from "../system";
import { explainFailure } from "./failures";
import type { Git } from "./runner";

export interface GitLocation {
  commonDir: string;
  gitDir: string;
  /** Null in a bare repository and inside a git folder. */
  topLevel: string | null;
}

export async function locateRepository(git: Git): Promise<GitLocation> {
  // --show-toplevel would fail where there is no checkout; --show-cdup only stays silent.
  const [inCheckout, commonDir = "", gitDir = "", up = ""] = await git.lines([
    "rev-parse",
    "--is-inside-work-tree",
    "--path-format=absolute",
    "--git-common-dir",
    "--git-dir",
    "--show-cdup",
  ]);
  return {
    commonDir: canonical(commonDir),
    gitDir: canonical(gitDir),
    topLevel: inCheckout === "true" ? resolve(canonical(git.cwd), up) : null,
  };
}

export async function resolveCommit(git: Git, revision: string): Promise<string | null> {
  // Git answers `^main` with a caret before the id.
  return /^[0-9a-f]+$/.exec(await verify(git, `${revision}^{commit}`))?.[0] ?? null;
}

/** HEAD's commit and branch, from one call. Null if it is unborn, damaged or in any way unusual. */
export async function readHead(git: Git): Promise<{ head: string; branch: string | null } | null> {
  const ask = ["rev-parse", "HEAD^{commit}", "--symbolic-full-name", "HEAD", "--"];
  const [head, ref] = await git.lines(ask).catch(() => []);
  if (!head || (ref !== "HEAD" && !ref?.startsWith("refs/heads/"))) return null;
  return { head, branch: ref === "HEAD" ? null : ref.slice("refs/heads/".length) };
}

/** The full name of the ref that a revision names; null for a commit id or an expression. */
export async function resolveRefName(git: Git, revision: string): Promise<string | null> {
  const name = await verify(git, revision, "--symbolic-full-name");
  return name.startsWith("refs/") ? name : null;
}

async function verify(git: Git, revision: string, ...options: string[]): Promise<string> {
  const args = ["rev-parse", "--verify", "--quiet", ...options, "--end-of-options", revision];
  const result = await git.run(args, { expect: [0, 1, 128] });
  // Git dies on `@{upstream}` without one, which is an answer; on damage, which is not.
  const failure = result.exitCode === 128 && explainFailure(args, git.cwd, result);
  if (failure && failure.code !== "git_failed") throw failure;
  return result.exitCode === 0 ? result.stdout.toString().trimEnd() : "";
}
