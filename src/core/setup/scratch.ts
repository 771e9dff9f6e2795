import { basename } from "node:path";
import { commandsToRun, readConfig } from "../config";
import { returnPackages } from "../packages";
import type { Repository } from "../repository";
import {
  endLeftovers,
  keyOfPath,
  markVariable,
  releaseResources,
  runCommands,
  teardownFailed,
  variablesFor,
  type Variables,
} from "../run";
import { refused, t, type Controls } from "../shared";
import { exists } from "../system";
import { provisionFiles, runSetupCommands } from "./provision";

/** Gives a temporary checkout its files and runs setup there. Returns its variables. */
export async function prepareScratchCheckout(
  repo: Repository,
  path: string,
  controls: Controls,
): Promise<Variables> {
  const commands = commandsToRun(repo, "setup");
  if (!commands)
    throw refused("approval_needed", t("The setup commands are not approved yet."), {
      hint: "wtask approve",
    });
  const checkout = { path, gitDir: null };
  await provisionFiles(repo, checkout, {}, controls);
  const env = await scratchVariables(repo, path);
  await runSetupCommands(repo, checkout, { commands, env }, controls);
  return env;
}

/**
 * Runs teardown, frees the ports, and leaves the packages to the next checkout, also after a failed
 * preparation. Call it before deleting.
 */
export async function releaseScratchCheckout(
  repo: Repository,
  path: string,
  { onOutput }: Controls = {},
): Promise<void> {
  try {
    const commands = commandsToRun(repo, "teardown") ?? [];
    if (commands.length === 0 || !exists(path)) return;
    const env = await scratchVariables(repo, path);
    const failure = await runCommands(repo, { commands, cwd: path, env }, { onOutput });
    if (failure) repo.warn(teardownFailed(failure).message);
  } finally {
    await endLeftovers(repo, keyOfPath(path));
    await releaseResources(repo, { key: keyOfPath(path) });
    await returnPackages(repo, path, readConfig(repo).setup);
  }
}

async function scratchVariables(repo: Repository, path: string): Promise<Variables> {
  const key = keyOfPath(path);
  // A name that starts with a dot would not do for a container or a database.
  const name = basename(path).replace(/^\.wtask-/, "");
  const own = { key, name, path, branch: null, taskId: null };
  return { ...(await variablesFor(repo, own)), ...markVariable(repo, key) };
}
