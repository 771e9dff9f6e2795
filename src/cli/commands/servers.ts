import { InvalidArgumentError, type Command } from "commander";
import type { Log } from "../../core/manager";
import { printable } from "../../core/shared";
import { printableLines, table } from "../format";
import { thisWorktree } from "../here";
import type { Session } from "../session";
import { offerApproval } from "../setup-report";

interface LogOptions {
  server?: string;
  lines?: number;
  follow?: boolean;
}

export function addServerCommands(program: Command, session: Session): void {
  program
    .command("serve [name]")
    .description("start a worktree's servers, and show their addresses when they answer")
    .option("--server <server>", "only this one")
    .option("--timeout <seconds>", "how long to wait for an answer (default: 60)", positive)
    .action(async (name: string | undefined, options: { server?: string; timeout?: number }) => {
      const manager = await session.open();
      const found = await manager.worktrees.get(name ?? thisWorktree(manager));
      if (found.pull_request?.trusted !== false) await offerApproval(session, manager);
      const wanted = { only: options.server, timeoutSeconds: options.timeout };
      const worktree = await manager.servers.serve(found.path, wanted, session.controls());
      const rows = worktree.servers.map((it) => [it.name, it.state, it.url ?? ""]);
      session.print(worktree, () => table(["SERVER", "STATE", "ADDRESS"], rows));
    });

  program
    .command("logs [name]")
    .description("print the latest output of a worktree's servers")
    .option("--server <server>", "only this one's")
    .option("-n, --lines <count>", "how many lines of each (default: 200)", positive)
    .option("-f, --follow", "go on printing until Ctrl+C; with --json, one object a line")
    .action(async (name: string | undefined, { server, lines, follow }: LogOptions) => {
      const manager = await session.open();
      const [worktree, query] = [name ?? thisWorktree(manager), { only: server, lines }];
      const render = (log: Log): string => renderLog(log, server === undefined);
      if (follow) {
        const onLog = (log: Log): void =>
          void process.stdout.write(`${session.json ? JSON.stringify(log) : render(log)}\n`);
        process.stdout.once("error", () => process.exit());
        await manager.servers.followLogs(worktree, query, { ...session.controls(), onLog });
        return;
      }
      const logs = await manager.servers.readLogs(worktree, query);
      const printed = logs.filter(({ output }) => output !== "");
      session.print({ logs }, () => printed.map(render).join("\n") || "There is no output yet.");
    });

  program
    .command("stop [name]")
    .description("end the servers, and all else that wtask started in a worktree")
    .option("--servers", "only the servers")
    .action(async (name: string | undefined, { servers }: { servers?: boolean }) => {
      const manager = await session.open();
      const stopped = await manager.agents.stop(
        name ?? thisWorktree(manager),
        servers ? ["servers"] : ["servers", "commands", "background"],
      );
      const lines = stopped.map((label) => printable(`Stopped ${label}`));
      session.print({ stopped }, () => lines.join("\n") || "Nothing had to be stopped.");
    });

  program
    .command("keep-server <name> <server>", { hidden: true })
    .action(async (name: string, server: string) => {
      await (await session.open()).servers.keepServer(name, server, session.controls());
    });
}

function renderLog({ name, output }: Log, named: boolean): string {
  const lines = output.replace(/\r?\n$/, "").split(/\r?\n|\r/);
  return printableLines(lines.map((line) => (named ? `${name} | ${line}` : line)).join("\n"));
}

function positive(value: string): number {
  if (/^[1-9]\d{0,8}$/.test(value)) return Number(value);
  throw new InvalidArgumentError("It must be a whole number above 0.");
}
