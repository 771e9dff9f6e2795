import { failed, t } from "../shared";
import type { Git } from "./runner";

const UBUNTU_UPGRADE =
  "sudo add-apt-repository ppa:git-core/ppa && sudo apt update && sudo apt install git";

export async function requireSupportedGit(git: Git): Promise<void> {
  const version = await git.text(["version"]);
  const [major = 0, minor = 0] = (/\d+\.\d+/.exec(version)?.[0] ?? "").split(".").map(Number);
  if (major < 2 || (major === 2 && minor < 39)) {
    const sentences = [t("This is {0}. Install git 2.39 or newer.", version)];
    if (process.platform === "linux")
      sentences.push(t("On Ubuntu 22.04, whose own is older, run: {0}", UBUNTU_UPGRADE));
    throw failed("git_too_old", sentences.join(" "));
  }
}
