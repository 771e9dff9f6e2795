import type { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { endTree, uniqueKey } from "../system";

/**
 * A git that is stopped leaves its ssh or its hook running, so an abort ends them with it. Call it
 * before simple-git listens to the signal: once git is gone, nothing says whose they were.
 */
export function endHelpersOnAbort(abort: AbortSignal): {
  /** Simple-git shows only the pipes of its process. */
  identify: (stdout: unknown) => void;
  finish: () => Promise<void>;
} {
  const started: ChildProcess[] = [];
  const note = (message: unknown): void =>
    void started.push((message as { process: ChildProcess }).process);
  let git: ChildProcess | undefined;
  let ending: Promise<void> | undefined;
  subscribe("child_process", note);
  abort.addEventListener("abort", () => {
    if (git?.pid && git.exitCode === null) ending = endTree({ pid: git.pid, mark: uniqueKey() });
  });
  return {
    identify: (stdout) => (git = started.find((child) => child.stdout === stdout)),
    finish: async () => {
      unsubscribe("child_process", note);
      await ending;
    },
  };
}
