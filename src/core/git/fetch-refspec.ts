import type { Git } from "./runner";

/** Fetches one refspec and nothing else. FETCH_HEAD is left alone: parallel fetches share it. */
export async function fetchRefspec(
  git: Git,
  remote: string,
  refspec: string,
  signal?: AbortSignal,
): Promise<void> {
  const options = [
    "--no-write-fetch-head",
    "--no-tags",
    "--no-recurse-submodules",
    "--no-prune",
    "--no-auto-maintenance",
    "--refmap=",
  ];
  await git.run(["fetch", ...options, "--", remote, refspec], { signal, env: fetchEnvironment() });
}

/** Where nobody watches a terminal, ssh must fail rather than ask there. */
export function fetchEnvironment(): Record<string, string> {
  if (process.stdin.isTTY && process.stderr.isTTY) return {};
  return { SSH_ASKPASS: process.env.SSH_ASKPASS ?? "false", SSH_ASKPASS_REQUIRE: "force" };
}
