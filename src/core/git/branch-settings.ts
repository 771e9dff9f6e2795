import type { Git } from "./runner";

/** A branch's section of git's configuration, such as its upstream. */
export type BranchSettings = [key: string, value: string][];

export async function readBranchSettings(git: Git, branch: string): Promise<BranchSettings> {
  const entries = await git.fields(["config", "--local", "--list", "-z"]);
  return entries
    .map((entry): [string, string] => {
      const [key = "", ...value] = entry.split("\n");
      return [key, value.join("\n")];
    })
    .filter(([key]) => key.slice(0, key.lastIndexOf(".")) === `branch.${branch}`);
}

/** Leaves a branch alone that has other settings by now. Safe to repeat. */
export async function returnBranchSettings(
  git: Git,
  branch: string,
  settings: BranchSettings,
): Promise<void> {
  if (settings.length === 0) return;
  const present = await readBranchSettings(git, branch);
  if (present.some((setting, index) => setting.join("\n") !== settings[index]?.join("\n"))) return;
  for (const setting of settings.slice(present.length)) {
    await git.run(["config", "--add", "--", ...setting]);
  }
}
