import { Option, type Command } from "commander";
import { tmpdir } from "node:os";
import { text as readAll } from "node:stream/consumers";
import type { Sent } from "../../core/manager";
import { invalid, printable, shellWord } from "../../core/shared";
import { printableLines } from "../format";
import type { Session } from "../session";
import { openWhereAgentIs } from "./agents-where";

interface SendOptions {
  agent?: string;
  background?: boolean;
  comments?: boolean;
  failure?: boolean;
  again?: boolean;
}

const KINDS = ["comments", "failure", "again"];
/** To Claude Code, this exit code of a hook means "go on with what I printed". */
const WAKE = 2;

export function addSendCommands(agent: Command, session: Session): void {
  const kind = (name: string, description: string): Option =>
    new Option(`--${name}`, description).conflicts(KINDS.filter((other) => other !== name));
  agent
    .command("send <name> [message]")
    .description(
      "continue the conversation with a worktree's agent; - reads the message from input",
    )
    .option("--agent <agent>", "which one, if none has worked there yet")
    .option("--background", "do not wait for the turn to end")
    .addOption(kind("comments", "send the unsent review comments"))
    .addOption(kind("failure", "send the worktree's conflict or failed verification"))
    .addOption(kind("again", "send what is still queued, or went to a turn that failed"))
    .action(async (name: string, message: string | undefined, options: SendOptions) => {
      const { comments, failure, again } = options;
      if ((message === undefined) !== Boolean(comments ?? failure ?? again)) {
        const choices = "Give either a message, or one of --comments, --failure and --again.";
        throw invalid("message_needed", choices);
      }
      const text = message === "-" ? await readAll(process.stdin) : message;
      const { steering } = await session.open();
      // Left inside a worktree, this process would itself count as working there.
      process.chdir(tmpdir());
      const controls = { ...session.controls(), onProgress: undefined };
      let sending: Promise<Sent>;
      if (text !== undefined) sending = steering.send(name, text, options, controls);
      else if (comments) sending = steering.sendComments(name, options, controls);
      else if (failure) sending = steering.sendFailure(name, options, controls);
      else sending = steering.sendQueued(name, options, controls);
      reportSent(session, await sending);
    });

  agent
    .command("messages <name>")
    .description("show the messages that a worktree's agent has not dealt with")
    .option("--clear", "take them back")
    .action(async (name: string, options: { clear?: boolean }) => {
      const messages = await (await session.open()).steering.waitingMessages(name, options);
      const blocks = messages.map(
        ({ state, text }) => `[${options.clear ? "taken back" : state}]\n${printableLines(text)}`,
      );
      session.print({ messages }, () => blocks.join("\n\n") || "No message is waiting.");
    });

  agent
    .command("listen")
    .description("for an agent's hooks: wait for a message, print it as an error, and exit with 2")
    .option("--now", "do not wait")
    .action(async ({ now }: { now?: boolean }) => {
      session.failureExitCode = 1;
      const manager = await openWhereAgentIs(session);
      const path = manager?.location.currentPath;
      if (!path) return;
      process.chdir(tmpdir());
      await manager.steering.listen(path, { wait: !now }, (text) => {
        process.stderr.write(`The user sent you this message:\n\n${text}\n`);
        session.exitCode = WAKE;
      });
    });

  agent
    .command("deliver <key>", { hidden: true })
    .option("--agent <agent>")
    .action(async (key: string, options: { agent?: string }) => {
      const { signal } = session.controls();
      await (await session.open()).steering.deliverQueued(key, options.agent, { signal });
    });
}

export function reportSent(session: Session, sent: Sent): void {
  const { name, agent, delivery } = sent;
  const who = agent ?? "The agent";
  const lines = {
    queued: `Queued. ${who} in "${name}" gets it ${agent ? "when its turn ends" : "when it next asks"}.`,
    started: `Starting ${who} in "${name}". To follow it: wtask logs ${shellWord(name)} --follow`,
    answered: `${who} has finished its turn in "${name}".`,
  };
  session.print(sent, () => printable(lines[delivery]));
}
