import { join } from "node:path";
import { pendingApproval, readConfig } from "../config";
import type { Repository } from "../repository";
import type { Lease } from "../store";
import { exists } from "../system";
import type { WorktreeFacts } from "./facts";

export interface Server {
  name: string;
  state: "stopped" | "starting" | "running" | "failed";
  /** Where it listens. Null unless it is running. */
  url: string | null;
}

/** Those that could be started, if need be after an approval. */
export function serverNames(repo: Repository): string[] {
  try {
    const names = Object.keys(readConfig(repo).serve);
    return names.length > 0 ? names : Object.keys(pendingApproval(repo)?.settings.serve ?? {});
  } catch {
    // Settings that cannot be read must not keep worktrees from being listed.
    return [];
  }
}

/** The configured servers, and any that still runs under a name which the settings have lost. */
export function currentServers(
  { main, gitDir, record }: WorktreeFacts,
  configured: readonly string[],
  ownLeases: readonly Lease[],
): Server[] {
  if (main || record.status === "removed") return [];
  const live = ownLeases.filter(({ kind }) => kind === "server");
  return [...new Set([...configured, ...live.map(({ label }) => label)])].map((name) => {
    const lease = live.find(({ label }) => label === name);
    if (lease) return { name, state: lease.url ? "running" : "starting", url: lease.url ?? null };
    const hasFailed = gitDir !== null && exists(serverFailureFile(gitDir, name));
    return { name, state: hasFailed ? "failed" : "stopped", url: null };
  });
}

/** In git's record of the worktree, which follows a move and goes to the trash. */
export function logFolder(gitDir: string): string {
  return join(gitDir, "wtask-logs");
}

/** It is there from a server's unasked end until its next start or stop, and holds the exit code. */
export function serverFailureFile(gitDir: string, name: string): string {
  return join(logFolder(gitDir), `${name}.failed`);
}
