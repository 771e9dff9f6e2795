import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import type { Git } from "../git";
import { hasErrorCode, toWtaskError, type WtaskError } from "../shared";
import { makeScratchFolder, readTextIfPresent } from "../system";

export interface FailedHook {
  hook: string;
  /** What it printed, without git's own remarks. */
  output: string;
}

/** Runs git commands, and has a refusal by a hook explained. Only git's trace tells which it was. */
export async function explainingHooks<T>(
  git: Git,
  work: (git: Git) => Promise<T>,
  explain: (failure: FailedHook) => WtaskError,
): Promise<T> {
  const folder = makeScratchFolder();
  const trace = join(folder, "trace");
  try {
    return await work(git.withEnv({ GIT_TRACE2_EVENT: trace }));
  } catch (error) {
    const hook = !hasErrorCode(error, "cancelled") && failedHook(readTextIfPresent(trace) ?? "");
    const said = toWtaskError(error).details.git_stderr;
    if (!hook || typeof said !== "string") throw error;
    throw explain({ hook, output: said.replace(GIT_REMARKS, "").trim() });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const GIT_REMARKS = /^(Not committing merge;|(fatal|error): (The pre-rebase|'[\w-]+') hook ).*$/gm;

/** Git goes on whatever these answer. */
const WITHOUT_SAY = /^post-(commit|merge|rewrite|index-change)$/;

const childEvent = z.object({
  sid: z.string(),
  child_id: z.number(),
  hook_name: z.optional(z.string()),
  code: z.optional(z.number()),
});

/** The events are described in git's api-trace2. */
function failedHook(trace: string): string | undefined {
  const hooks = new Map<string, string>();
  let failed: string | undefined;
  for (const [line] of trace.matchAll(/^\{"event":"child_(start|exit)".*\}$/gm)) {
    const { sid, child_id, hook_name, code } = childEvent.parse(JSON.parse(line));
    const child = `${sid} ${child_id}`;
    if (hook_name && !WITHOUT_SAY.test(hook_name)) hooks.set(child, hook_name);
    if (code) failed = hooks.get(child) ?? failed;
  }
  return failed;
}
