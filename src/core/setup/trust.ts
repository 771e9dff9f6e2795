import { pendingApproval } from "../config/approval";
import { readConfig } from "../config/read-config";
import type { Repository } from "../repository";
import type { WorktreeRecord } from "../store/schema";

/** The commands to run, or null while they or their variables wait for approval. */
export function approvedCommands(
  repo: Repository,
  key: "setup" | "teardown" | "verify",
): string[] | null {
  const commands = readConfig(repo)[key];
  const pending = pendingApproval(repo)?.settings;
  return pending?.[key] || (pending?.env && commands.length > 0) ? null : commands;
}

export function isUntrusted({ pull_request }: Pick<WorktreeRecord, "pull_request">): boolean {
  return pull_request?.trusted === false;
}
