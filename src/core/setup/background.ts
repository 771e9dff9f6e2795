import { once } from "node:events";
import { createReadStream } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { get, locateUsable, type Worktree } from "../model";
import { spawnCli, type Repository } from "../repository";
import { POLL_MS, setupLease } from "../run";
import { cancelled, failed, type Controls } from "../shared";
import { exists } from "../system";
import type { SetupOptions } from "./run-setup";
import { requestCancel, setupLogFile } from "./setup-log";

/** Starts setup in a process of its own, which outlives a window. Returns once it is under way. */
export async function startSetup(
  repo: Repository,
  name: string,
  { trust, filesProvided, includeGlobs = [], packages }: SetupOptions & { packages?: boolean } = {},
): Promise<void> {
  const { path } = await locateUsable(repo, name);
  const options = [
    ...(trust ? ["--trust"] : []),
    ...(packages ? ["--packages"] : []),
    ...(filesProvided ? ["--files-provided"] : []),
    ...includeGlobs.map((it) => `--include-glob=${it}`),
  ];
  const child = spawnCli(repo, ["setup", ...options, "--", path], ["ignore", "ignore", "pipe"]);
  let said = "";
  child.stderr?.setEncoding("utf8").on("data", (text: string) => (said += text));
  const closed = once(child, "close").then(() => true);
  while (setupLease(repo, path)?.holder.pid !== child.pid) {
    if (await Promise.race([closed, sleep(20, false)])) break;
  }
  child.stderr?.destroy();
  child.unref();
  // A failed step (1) is on the worktree's record. Anything else kept setup from starting.
  if ((child.exitCode ?? 0) > 1) throw failed("setup_not_started", said.trim());
}

/** Gives the latest setup's output from its start, until it ends. Aborting only stops following. */
export async function followSetup(
  repo: Repository,
  name: string,
  { onOutput, signal }: Controls,
): Promise<Worktree> {
  const { path, gitDir } = await locateUsable(repo, name);
  const [file, decoder] = [setupLogFile(gitDir), new TextDecoder()];
  let start = 0;
  for (;;) {
    const running = setupLease(repo, path);
    for await (const chunk of exists(file)
      ? (createReadStream(file, { start }) as AsyncIterable<Buffer>)
      : []) {
      start += chunk.length;
      onOutput?.(decoder.decode(chunk, { stream: true }));
    }
    if (!running) return get(repo, path);
    if (signal?.aborted) throw cancelled();
    await sleep(POLL_MS);
  }
}

/** Asks a running setup to stop, in whichever process it runs. */
export async function cancelSetup(repo: Repository, name: string): Promise<void> {
  const { path, gitDir } = await locateUsable(repo, name);
  if (setupLease(repo, path)) requestCancel(gitDir);
}
