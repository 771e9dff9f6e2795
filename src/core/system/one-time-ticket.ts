import { unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { uniqueKey } from "./files";

// VS Code reconnects to a terminal's process after a reload, but after a restart it runs the
// terminal's command again. So that command takes a ticket, which is good for one run.

/** The variable that lets `wtask` run once. */
export function issueTicket(): Record<string, string> {
  const file = join(tmpdir(), `wtask-ticket-${uniqueKey()}`);
  writeFileSync(file, "", { flag: "wx", mode: 0o600 });
  return { WTASK_TICKET: file };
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
