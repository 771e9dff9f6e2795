import { Option, type Command } from "commander";
import type { PendingApproval, SetupOptions, Worktree, WorktreeManager } from "../../core/manager";
import {
  describePending,
  describeSettings,
  hasErrorCode,
  printable,
  refused,
  shellWord,
  toWtaskError,
  type Controls,
} from "../../core/shared";
import { repeated } from "../arguments";
import type { Session } from "../session";

export function addSetupCommands(program: Command, session: Session): void {
  program
    .command("setup [name]")
    .description("copy the files that a worktree lacks, and run the setup commands")
    .option("--trust", "trust this pull request's code")
    .addOption(new Option("--files-provided").hideHelp())
    .addOption(new Option("--include-glob <glob>").argParser(repeated(String)).hideHelp())
    .action(
      async (name: string | undefined, options: SetupOptions & { includeGlob?: string[] }) => {
        const manager = await session.open();
        const setup = { ...options, includeGlobs: options.includeGlob };
        const worktree = await runSetup(
          session,
          manager,
          await manager.worktrees.get(name),
          session.controls(),
          setup,
        );
        if (worktree) session.print(worktree, () => printable(outcomeOf(worktree)));
      },
    );

  program
    .command("approve")
    .description("review and approve what the repository's configuration would run")
    .option("--yes", "approve without asking")
    .action(async ({ yes }: { yes?: boolean }) => {
      const { setup } = await session.open();
      const pending = setup.pendingApproval();
      if (pending) {
        if (yes || !session.canPrompt) session.note(describePending(pending).join("\n"));
        if (!yes && !(await askApproval(session, pending))) {
          throw refused("approval_needed", "Nothing was approved.", {
            hint: "wtask approve --yes",
            details: { ...pending },
          });
        }
        await setup.approve(pending);
      }
      session.print(
        {
          approved: pending?.settings ?? {},
          removed: pending?.removed ?? {},
          files: pending?.files ?? [],
        },
        () => (pending ? "Approved." : "Nothing waits for approval."),
      );
    });

  program
    .command("init")
    .description("write a .wtask.json for the team, from the lock files and ignored .env files")
    .action(async () => {
      const { path, include, setup } = await (await session.open()).setup.init();
      session.print({ path, include, setup }, () =>
        [
          printable(`Wrote ${path}. Commit it to share it.`),
          ...describeSettings({ include, setup }),
        ].join("\n"),
      );
    });

  program
    .command("env [name]")
    .description("print a worktree's variables, as lines that a shell can read")
    .action(async (name: string | undefined) => {
      const manager = await session.open();
      const variables = await manager.agents.prepareForShell(
        name ?? (await manager.worktrees.get()).path,
      );
      session.print(variables, () =>
        Object.entries(variables)
          // An inherited name can be anything, and these lines are given to `eval`.
          .filter(([key]) => /^[A-Za-z_]\w*$/.test(key))
          .map(([key, value]) =>
            value === null ? `unset ${key}` : `export ${key}=${shellWord(value)}`,
          )
          .join("\n"),
      );
    });
}

/** Runs setup. If a step fails, it reports that with the worktree beside it, and returns null. */
export async function runSetup(
  session: Session,
  manager: WorktreeManager,
  { name, path, pull_request }: Worktree,
  controls: Controls,
  options: SetupOptions,
): Promise<Worktree | null> {
  const pending =
    pull_request?.trusted === false && !options.trust ? null : manager.setup.pendingApproval();
  try {
    // A removal alone is usually another branch in the main checkout, and a habitual yes would cost the value.
    if (pending?.files.length && (await askApproval(session, pending)))
      await manager.setup.approve(pending);
    const { skipped, ...worktree } = await manager.setup.run(path, controls, options);
    const word = shellWord(name);
    if (skipped === "unapproved") {
      session.warn(
        `Setup was skipped, as it is not approved yet. To review and run it: wtask approve && wtask setup ${word}`,
      );
    } else if (skipped === "untrusted") {
      session.warn(
        `A pull request gets no ignored files and no setup until you trust it: wtask setup ${word} --trust`,
      );
    }
    return worktree;
  } catch (thrown) {
    const error = toWtaskError(thrown);
    if (!hasErrorCode(error, "setup_failed", "cancelled")) throw error;
    session.note(`The worktree is at ${path}`);
    session.fail(error, { worktree: await manager.worktrees.get(path) });
    session.exitCode = 1;
    return null;
  }
}

async function askApproval(session: Session, pending: PendingApproval): Promise<boolean> {
  if (!session.canPrompt) return false;
  session.note(describePending(pending).join("\n"));
  return session.confirm("Approve this, until it changes?");
}

function outcomeOf({ name, setup }: Worktree): string {
  if (!setup) return `No setup commands are configured, so none ran in ${name}.`;
  return setup.state === "done" ? `${name} is ready.` : "";
}
