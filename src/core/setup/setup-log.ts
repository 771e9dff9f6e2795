import { closeSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { POLL_MS } from "../run";
import type { Controls } from "../shared";
import { exists } from "../system";

// Setup may run in one process and be watched and cancelled from another. Two files in git's
// record of the worktree connect them.

export interface SetupLog {
  /** The given controls, which now also write the log and hear another process's cancel. */
  controls: Controls;
  write(text: string): void;
  close(): void;
}

const MAX_LOG_BYTES = 20_000_000;

export function openSetupLog(gitDir: string, controls: Controls): SetupLog {
  let file: number | undefined;
  let size = 0;
  const write = (text: string): void => {
    try {
      file ??= openSync(setupLogFile(gitDir), "a", 0o600);
      if (size < MAX_LOG_BYTES) size += writeSync(file, text);
    } catch {
      // The log is only a copy of the output; setup goes on without it.
    }
  };
  const stopper = new AbortController();
  const poll = setInterval(() => {
    if (exists(cancelFile(gitDir))) stopper.abort();
  }, POLL_MS);
  return {
    controls: {
      signal: AbortSignal.any([stopper.signal, ...(controls.signal ? [controls.signal] : [])]),
      onProgress: (message) => {
        write(`${message}\n`);
        controls.onProgress?.(message);
      },
      onOutput: (text) => {
        write(text);
        controls.onOutput?.(text);
      },
    },
    write,
    close: () => {
      clearInterval(poll);
      if (file !== undefined) closeSync(file);
    },
  };
}

export function clearSetupLog(gitDir: string): void {
  for (const file of [setupLogFile(gitDir), cancelFile(gitDir)]) rmSync(file, { force: true });
}

export function requestCancel(gitDir: string): void {
  writeFileSync(cancelFile(gitDir), "");
}

export function setupLogFile(gitDir: string): string {
  return join(gitDir, "wtask-setup.log");
}

function cancelFile(gitDir: string): string {
  return join(gitDir, "wtask-setup.cancel");
}
