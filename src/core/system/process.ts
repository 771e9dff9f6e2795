import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { cancelled } from "../shared";
import { uniqueKey } from "./files";
import type { ProcessOptions } from "./process-options";
import { startProcess } from "./process-start";
import { endTree } from "./process-tree";

export interface ProcessResult {
  /** As a shell reports it: 128 plus the number of a fatal signal. */
  exitCode: number;
  timedOut: boolean;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** A background job can hold the pipes open long after the command has ended. */
const DRAIN_MS = 250;

/** A timeout or an abort ends the whole process tree; an abort then throws `cancelled`. */
export async function runProcess(options: ProcessOptions): Promise<ProcessResult> {
  const { signal, timeoutMs, mark = uniqueKey() } = options;
  if (signal?.aborted) throw cancelled();
  const { child, pid } = await startProcess(options, mark);
  const exited = once(child, "exit") as Promise<[number | null, NodeJS.Signals]>;
  const stopReading = readOutput(child, options.onOutput, options.onErrorOutput);

  let ending: Promise<void> | undefined;
  let timedOut = false;
  const end = (): void => {
    ending ??= endTree({ pid, mark }).catch(() => void child.kill("SIGKILL"));
  };
  const timeOut = (): void => {
    timedOut = true;
    end();
  };
  const timer = timeoutMs ? setTimeout(timeOut, Math.min(timeoutMs, LONGEST_TIMER_MS)) : undefined;
  signal?.addEventListener("abort", end);
  try {
    options.onSpawn?.(pid);
    const [code, fatalSignal] = await exited;
    if (signal?.aborted) throw cancelled();
    return { exitCode: code ?? 128 + constants.signals[fatalSignal], timedOut };
  } catch (error) {
    end();
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", end);
    await ending;
    await stopReading();
  }
}

/** Returns the function that waits for the last output and then lets the pipes go. */
function readOutput(
  child: ChildProcess,
  onOutput: (text: string) => void = () => undefined,
  onErrorOutput = onOutput,
): () => Promise<void> {
  const pipes = [child.stdout, child.stderr].filter((pipe) => pipe !== null) as Socket[];
  const listenerOf = (pipe: Socket): typeof onOutput =>
    pipe === child.stderr ? onErrorOutput : onOutput;
  for (const pipe of pipes) pipe.setEncoding("utf8").on("data", listenerOf(pipe));
  const closed = new Promise((resolve) => child.once("close", resolve));
  return async () => {
    let timer: NodeJS.Timeout | undefined;
    // The extra turn reads what is waiting in the pipes, even if this process was starved.
    const drained = new Promise((done) => (timer = setTimeout(() => setImmediate(done), DRAIN_MS)));
    await Promise.race([closed, drained]);
    clearTimeout(timer);
    for (const pipe of pipes)
      if (!pipe.destroyed) pipe.off("data", listenerOf(pipe)).resume().unref();
  };
}
