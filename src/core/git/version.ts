import { failed } from "../shared/errors";
import { t } from "../shared/text";
import type { Git } from "./runner";

export async function requireSupportedGit(git: Git): Promise<void> {
  const version = await git.text(["version"]);
  const [major = 0, minor = 0] = (/\d+\.\d+/.exec(version)?.[0] ?? "").split(".").map(Number);
  if (major < 2 || (major === 2 && minor < 39)) {
    throw failed("git_too_old", t("This is {0}. Install git 2.39 or newer.", version));
  }
}
