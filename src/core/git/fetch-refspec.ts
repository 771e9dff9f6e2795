import { toWtaskError } from "../shared";
import type { Git } from "./runner";

/**
 * Fetches one refspec and nothing else. False if the remote has no such ref.
 * FETCH_HEAD is left alone: parallel fetches share it.
 */
export async function fetchRefspec(
  git: Git,
  remote: string,
  refspec: string,
  signal?: AbortSignal,
): Promise<boolean> {
  const options = [
    "--no-write-fetch-head",
    "--no-tags",
    "--no-recurse-submodules",
    "--no-prune",
    "--no-auto-maintenance",
    "--refmap=",
  ];
  try {
    await git.run(["fetch", ...options, "--", remote, refspec], {
      signal,
      env: fetchEnvironment(),
    });
    return true;
  } catch (error) {
    if (toWtaskError(error).message.includes("couldn't find remote ref")) return false;
    throw error;
  }
}

/** Where nobody watches a terminal, ssh must fail rather than ask there. */
export function fetchEnvironment(): Record<string, string> {
  if (process.stdin.isTTY && process.stderr.isTTY) return {};
  return { SSH_ASKPASS: process.env.SSH_ASKPASS ?? "false", SSH_ASKPASS_REQUIRE: "force" };
}
