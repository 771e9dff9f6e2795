import type { Command } from "commander";
import type { SpareStatus } from "../../core/manager";
import { formatBytes, printable } from "../../core/shared";
import type { Session } from "../session";

export function addSpareCommands(program: Command, session: Session): void {
  const spare = program
    .command("spare")
    .description("a checkout and packages kept ready, so that the next worktree is there at once");
  const show = (status: SpareStatus): void => session.print(status, () => describe(status));

  spare
    .command("status", { isDefault: true })
    .description("show whether there is one, and its disk use")
    .action(async () => show((await session.open()).spare.status()));
  spare
    .command("prepare")
    .description("make one now, and wait for it")
    .action(async () => show(await (await session.open()).spare.prepare(session.controls())));
  spare
    .command("drop")
    .description("delete it")
    .action(async () => show(await (await session.open()).spare.drop(session.controls())));
}

function describe(status: SpareStatus): string {
  const packages = status.packages.map(({ command, state, bytes, path }) => {
    const waiting = state === "ready" ? ", with a copy waiting," : "";
    return printable(
      `The packages of "${command}"${waiting} take ${formatBytes(bytes)} in ${path}`,
    );
  });
  return [describeCheckout(status), ...packages].join("\n");
}

function describeCheckout({ mode, state, path, commit, bytes }: SpareStatus): string {
  if (state === "none") return `There is no spare ("spare" is "${mode}").`;
  if (state === "preparing") return printable(`A spare is being prepared in ${String(path)}`);
  const size = formatBytes(bytes ?? 0);
  return printable(`A spare of ${String(commit).slice(0, 7)} takes ${size} in ${String(path)}`);
}
