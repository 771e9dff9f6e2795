import { unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { uniqueKey } from "./files";
import { variablesOfProcess } from "./process-table";

// VS Code reconnects to a terminal's process after a reload, but after a restart it runs the
// terminal's command again. So that command takes a ticket, which is good for one run.

/** The variable that lets `wtask` run once. */
export function issueTicket(): Record<string, string> {
  const file = join(tmpdir(), `wtask-ticket-${uniqueKey()}`);
  writeFileSync(file, "", { flag: "wx", mode: 0o600 });
  return { WTASK_TICKET: file };
}

/** Whether an editor started it as a terminal's process. No such process passes its ticket on. */
export function isEditorTerminal(pid = process.pid): boolean {
  return !!variablesOfProcess(pid, ["WTASK_TICKET"]).WTASK_TICKET;
}

/** False if this process was given a ticket that is used up. No command inherits the variable. */
export function takeTicket(): boolean {
  const file = process.env.WTASK_TICKET;
  delete process.env.WTASK_TICKET;
  if (!file || !/[\\/]wtask-ticket-[^\\/]+$/.test(file)) return true;
  try {
    unlinkSync(file);
    return true;
  } catch {
    return false;
  }
}
