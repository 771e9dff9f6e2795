import type { WorkControls, WorkRequest, WorktreeManager } from "../../../src/core/manager";

export function work(manager: WorktreeManager, request: WorkRequest = {}, controls?: WorkControls) {
  return manager.work.run(manager.work.plan({ agent: "bot", ...request }), controls);
}

export const brief = (tasks: { outcome: string; reason: string | null }[]) =>
  tasks.map(({ outcome, reason }) => (reason ? `${outcome}: ${reason}` : outcome));
