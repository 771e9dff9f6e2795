import { pendingApproval, readConfig, requireTrusted, requireVariables } from "../../config";
import type { Repository } from "../../repository";
import { invalid, refused, shorten, t } from "../../shared";
import type { WorktreeRecord } from "../../store";

/** The servers that may start in this worktree, each with its command. Having none is an error. */
export function allowedServers(repo: Repository, record: WorktreeRecord): Map<string, string> {
  requireTrusted(record);
  const servers = new Map(Object.entries(readConfig(repo).serve));
  if (servers.size === 0 && pendingApproval(repo)?.settings.serve) {
    throw refused("approval_needed", t('The repository\'s "serve" is not approved yet.'), {
      hint: "wtask approve",
    });
  }
  if (servers.size === 0) {
    throw refused(
      "no_servers",
      t("No server is configured. Name one in .wtask.json: {0}", '"serve": {"web": "npm run dev"}'),
    );
  }
  requireVariables(repo);
  return servers;
}

export function commandOfServer(servers: ReadonlyMap<string, string>, name: string): string {
  const command = servers.get(name);
  if (command !== undefined) return command;
  const names = [...servers.keys()].join(", ");
  throw invalid(
    "server_not_found",
    t('There is no server "{0}". The servers are: {1}.', shorten(name, 80), names),
  );
}
