import { readConfig } from "../config";
import { readGitSettings, type GitSettings } from "../git";
import { parseInstall, providePackages, splitAtInstalls, type WriteTime } from "../packages";
import type { Repository } from "../repository";
import { runCommands, setupFailed, type CommandFailure, type CommandList } from "../run";
import { t, type Controls } from "../shared";
import { enableAttribution } from "./attribution";
import { addTimes, recordInstall } from "./install-times";
import { folderLeftOut } from "./left-out";
import { provideFiles, type FreshCheckout } from "./provide-files";

// A new worktree, one that is set up again and an integration's checkout are all made ready by
// these two steps, in this order.

export interface FileChoices {
  /** More ignored files to copy, as VS Code globs. */
  globs?: readonly string[];
  /** The folders of a sparse checkout. */
  cone?: readonly string[];
  /** The main checkout's, if the caller has read them. */
  settings?: GitSettings;
}

/** Gives a checkout its hooks, links, ignored files and submodules. Returns how much it made. */
export async function provisionFiles(
  repo: Repository,
  checkout: FreshCheckout,
  { globs = [], cone = [], settings }: FileChoices,
  controls: Controls,
): Promise<number> {
  const config = readConfig(repo);
  const { hooksFolder } = settings ?? (await readGitSettings(repo));
  // A checkout that is thrown away has no task to name.
  if (config.attribution && checkout.gitDir) await enableAttribution(repo, checkout.path);
  return provideFiles(repo, checkout, { config, globs, hooksFolder, cone }, controls);
}

/**
 * Runs the setup commands, with kept packages in place of an install where they are the same.
 * A failing one throws `setup_failed`, with the hint.
 */
export async function runSetupCommands(
  repo: Repository,
  { path, gitDir }: FreshCheckout,
  { hint, byHand, ...list }: Omit<CommandList, "cwd"> & { hint?: string; byHand?: boolean },
  controls: Controls,
): Promise<void> {
  const onTaken = (within: string[], spans: WriteTime[]): void => {
    if (gitDir)
      addTimes(
        gitDir,
        spans.map((span) => ({ ...span, by: "copy", within })),
      );
  };
  const performOne: NonNullable<CommandList["perform"]> = async (line, environment, run) => {
    const absent = gitDir && (await folderLeftOut(repo, { path, gitDir }, line));
    if (absent)
      return controls.onOutput?.(
        `${t("Skipped the install in {0}, which this worktree leaves out.", absent)}\n`,
      );
    const install = parseInstall(line);
    if (!install) return run({ line });
    const ownVariables = Object.keys(list.env);
    const request = { top: path, install, environment, ownVariables, byHand, run, onTaken };
    return providePackages(repo, { ...request, isPrivate: !gitDir }, controls);
  };
  const perform: CommandList["perform"] = async (line, environment, run) => {
    for (const part of splitAtInstalls(line)) await performOne(part, environment, run);
  };
  const runAll = (): Promise<CommandFailure | null> =>
    runCommands(repo, { ...list, cwd: path, perform }, controls);
  const failure = await (gitDir ? recordInstall(gitDir, runAll) : runAll());
  if (failure) throw setupFailed(failure, hint);
}
