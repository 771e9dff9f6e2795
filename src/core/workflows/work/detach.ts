import { ownCommand, type Repository } from "../../repository";
import { failed, shorten, t } from "../../shared";
import { startOrphanScript } from "../../system";
import type { WorkPlan } from "./plan";
import type { TaskOutcome } from "./work-on-task";

/** Does the plan in a process that outlives this one. Resolves when that has ended. */
export async function workDetached(repo: Repository, plan: WorkPlan): Promise<TaskOutcome[]> {
  const { ids, agent, attemptAgents, jobs, retries, integrate, timeoutSeconds } = plan;
  const agents = (attemptAgents ?? [agent]).map((name) => `--agent=${name}`);
  const options = [...agents, `--jobs=${jobs}`, `--retries=${retries}`];
  if (attemptAgents) options.push(`--attempts=${attemptAgents.length}`);
  if (integrate) options.push("--integrate");
  if (timeoutSeconds) options.push(`--timeout=${timeoutSeconds}`);
  const { args, env } = ownCommand(repo, ["work", "--detached", ...options, ...ids.map(String)]);
  const said = await startOrphanScript(args, { WTASK_GIT: undefined, ...env }).ended;
  const lines = said.trimEnd().split("\n");
  const last = lines.pop() ?? "";
  if (!last.startsWith('{"tasks":')) {
    const message = t("Working through the tasks was cut short. Start it again to go on.");
    throw failed("interrupted", `${message}\n${shorten(said, 1000)}`.trim());
  }
  if (lines.length > 0) repo.warn(lines.join("\n"));
  return (JSON.parse(last) as { tasks: TaskOutcome[] }).tasks;
}
