import { randomUUID } from "node:crypto";
import { invalid, refused, type Controls } from "../core/shared";

interface Call {
  tool: string;
  result: Promise<object>;
  controller: AbortController;
  /** Whoever waits for it now. */
  onProgress?: Controls["onProgress"];
}

/**
 * The calls under way. A client drops a call that takes too long, whatever progress it hears of.
 * So such a call is answered early and goes on, and its result is fetched later.
 */
export class Calls {
  private readonly open = new Map<string, Call>();

  constructor(readonly patienceSeconds: number) {}

  start(
    tool: string,
    work: (controls: Controls) => Promise<object>,
    by: Controls,
  ): Promise<object> {
    const controller = new AbortController();
    const onProgress = (message: string): void => call.onProgress?.(message);
    const result = Promise.resolve({ signal: controller.signal, onProgress }).then(work);
    const call: Call = { tool, result, controller };
    // Not a count, which a restarted server would give to another call.
    const id = randomUUID().slice(0, 8);
    this.open.set(id, call);
    return this.wait(id, by);
  }

  /** Gives the result once. Cancelling the wait cancels the call. */
  async wait(id: string, { signal, onProgress }: Controls): Promise<object> {
    const call = this.open.get(id);
    if (!call) {
      throw invalid(
        "call_not_found",
        `The call ${id} was answered already, or ended with an earlier server.`,
      );
    }
    const cancel = (): void => call.controller.abort();
    call.onProgress = onProgress;
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    const { promise: late, resolve } = Promise.withResolvers<boolean>();
    const timer = setTimeout(resolve, this.patienceSeconds * 1000, true);
    const isLate = await Promise.race([late, Promise.allSettled([call.result]).then(() => false)]);
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
    call.onProgress = undefined;
    if (isLate)
      throw refused("still_running", `${call.tool} is still at work, as call_id "${id}".`);
    this.open.delete(id);
    return call.result;
  }

  /** Cancelled calls end their commands and undo half-made worktrees. */
  async cancelAll(): Promise<void> {
    const calls = [...this.open.values()];
    for (const { controller } of calls) controller.abort();
    await Promise.allSettled(calls.map(({ result }) => result));
  }
}
