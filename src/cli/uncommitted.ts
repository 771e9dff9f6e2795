import { Option, type Command } from "commander";
import type { UncommittedChoice } from "../core/manager";
import { hasErrorCode, printable, refused, type WtaskError } from "../core/shared";
import type { Session } from "./session";

export function withUncommittedOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--commit <message>", "commit uncommitted work first").conflicts(
        "leaveUncommitted",
      ),
    )
    .option("--leave-uncommitted", "go on without the uncommitted work");
}

export async function offeringToCommit<Options extends UncommittedChoice, Result>(
  session: Session,
  options: Options,
  run: (options: Options) => Promise<Result>,
): Promise<Result> {
  try {
    return await run(options);
  } catch (error) {
    if (!hasErrorCode(error, "uncommitted_work")) throw error;
    const { message, hint, details } = error as WtaskError;
    if (typeof details.warning === "string") session.warn(details.warning);
    if (!session.canPrompt) throw error;
    const commit = String(details.suggested_message);
    session.note(message);
    if (!(await session.confirm(printable(`Commit it as "${commit}"?`)))) {
      throw refused("uncommitted_work", "Nothing was committed.", { hint, details });
    }
    await (
      await session.open()
    ).integration.commitAll(String(details.path), commit, session.controls());
    return offeringToCommit(session, options, run);
  }
}
