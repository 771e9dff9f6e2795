import { listWithFolders } from "./process-table";

const SHELL = /^(ba|da|z)?sh$/;

/**
 * The MCP and language servers of the agent that runs this process as its hook. They are the
 * children in its own process group: each of its commands, which may be at work, has another.
 */
export async function serversOfCaller(): Promise<number[]> {
  const rows = await listWithFolders();
  const find = (pid: number): (typeof rows)[number] | undefined =>
    rows.find((row) => row.pid === pid);
  let agent = find(process.ppid);
  while (agent && SHELL.test(agent.name)) agent = find(agent.parent);
  return rows
    .filter(({ parent, group }) => parent === agent?.pid && group === agent.group)
    .map(({ pid }) => pid);
}
