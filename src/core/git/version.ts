import { failed, t } from "../shared";
import type { Git } from "./runner";

const UBUNTU_UPGRADE =
  "sudo add-apt-repository ppa:git-core/ppa && sudo apt update && sudo apt install git";

export interface GitVersion {
  major: number;
  minor: number;
}

/** The newest git whose record of a worktree the tests compare ours with. */
const NEWEST_COMPARED: GitVersion = { major: 2, minor: 56 };

/** A newer git may keep more in its private records than we know of. */
export function knowsRecordsOf({ major, minor }: GitVersion): boolean {
  return major === NEWEST_COMPARED.major && minor <= NEWEST_COMPARED.minor;
}

export async function requireSupportedGit(git: Git): Promise<GitVersion> {
  const version = await git.text(["version"]);
  const [major = 0, minor = 0] = (/\d+\.\d+/.exec(version)?.[0] ?? "").split(".").map(Number);
  if (major < 2 || (major === 2 && minor < 39)) {
    const sentences = [t("This is {0}. Install git 2.39 or newer.", version)];
    if (process.platform === "linux")
      sentences.push(t("On Ubuntu 22.04, whose own is older, run: {0}", UBUNTU_UPGRADE));
    throw failed("git_too_old", sentences.join(" "));
  }
  return { major, minor };
}
