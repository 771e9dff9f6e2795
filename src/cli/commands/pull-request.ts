import type { Command } from "commander";
import { tmpdir } from "node:os";
import type { WorktreeManager } from "../../core/manager";
import { failed, printable, refused, shellWord } from "../../core/shared";
import { thisWorktree } from "../here";
import { pullRequestWords } from "../pull-request-view";
import type { Session } from "../session";
import { isPersonReading } from "../strangers-text";
import { reportSent } from "./agents-send";

interface Options {
  feedback?: boolean;
  agent?: string;
}

export function addPullRequestCommands(program: Command, session: Session): void {
  program
    .command("pr [name]")
    .description("ask GitHub or GitLab about a worktree's pull request")
    .option("--feedback", "show its failed checks and review comments, and offer them to the agent")
    .option("--agent <agent>", "which one, if none has worked there yet")
    .action(async (given: string | undefined, options: Options) => {
      const manager = await session.open();
      const name = given ?? thisWorktree(manager);
      if (options.feedback) return offerFeedback(session, manager, name, options);
      const worktree = await manager.forge.current(name, session.controls());
      const { pr, pr_unknown } = worktree;
      if (pr_unknown && !pr) throw failed("host_failed", pr_unknown);
      if (pr_unknown) session.warn(pr_unknown);
      session.print({ name: worktree.name, pr, pr_unknown }, () =>
        pr
          ? `${pullRequestWords(worktree)}\n${printable(pr.url)}`
          : printable(
              `No pull request is known. To open one: wtask push ${shellWord(worktree.name)} --pr`,
            ),
      );
    });

  program.command("refresh-pull-requests", { hidden: true }).action(async () => {
    await (await session.open()).forge.refresh();
  });
}

async function offerFeedback(
  session: Session,
  { forge, steering }: WorktreeManager,
  name: string,
  { agent }: Options,
): Promise<void> {
  if (!isPersonReading(session)) {
    throw refused(
      "person_needed",
      "Others wrote these logs and comments, so they are shown only to a person at a terminal.",
    );
  }
  const controls = session.controls();
  const { message, pr } = await forge.feedback(name, controls);
  if (!message) {
    session.note(`#${pr.number} has no failed check and no unresolved comment.`);
    return;
  }
  session.note(`${message}\n`);
  if (!(await session.confirm("Send this to the agent?"))) {
    session.note("Nothing was sent.");
    return;
  }
  // Left inside a worktree, this process would itself count as working there.
  process.chdir(tmpdir());
  reportSent(
    session,
    await steering.send(name, message, { agent }, { ...controls, onProgress: undefined }),
  );
}
