import { Option, type Command } from "commander";
import type { SetupOptions, Worktree } from "../../core/manager";
import {
  describePending,
  describeSettings,
  printable,
  refused,
  toWtaskError,
} from "../../core/shared";
import { repeated } from "../arguments";
import type { Session } from "../session";
import {
  askApproval,
  askFirstQuestion,
  offerApproval,
  reportFailedSetup,
  warnOfSkipped,
} from "../setup-report";
import { posixExports } from "../shell-variables";

export function addSetupCommands(program: Command, session: Session): void {
  program
    .command("setup [name]")
    .description("copy the files that a worktree lacks, and run the setup commands")
    .option("--trust", "trust this pull request's code")
    .addOption(
      new Option(
        "--packages",
        "only install the packages, as after a change to the lock file",
      ).conflicts("trust"),
    )
    .addOption(new Option("--files-provided").hideHelp())
    .addOption(new Option("--include-glob <glob>").argParser(repeated(String)).hideHelp())
    .action(
      async (
        name: string | undefined,
        options: SetupOptions & { includeGlob?: string[]; packages?: boolean },
      ) => {
        const manager = await session.open();
        const setup = { ...options, includeGlobs: options.includeGlob };
        const found = await manager.worktrees.get(name);
        const controls = session.controls();
        try {
          if (found.pull_request?.trusted !== false || options.trust) {
            if (session.canPrompt && !options.packages)
              await askFirstQuestion(
                session,
                manager,
                await manager.setup.suggest({ again: true }),
              );
            await offerApproval(session, manager);
          }
          if (options.packages) {
            const installed = await manager.setup.installPackages(found.path, controls);
            session.printLine(installed, `Installed the packages of ${installed.name}.`);
            return;
          }
          const { skipped, ...worktree } = await manager.setup.run(found.path, controls, setup);
          warnOfSkipped(session, worktree, skipped);
          session.print(worktree, () => printable(outcomeOf(worktree)));
        } catch (error) {
          reportFailedSetup(
            session,
            await manager.worktrees.get(found.key ?? found.path),
            toWtaskError(error),
          );
        }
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
    .description("write a .wtask.json for the team, from the lock files, .env files and dev script")
    .action(async () => {
      const { path, ...settings } = await (await session.open()).setup.init();
      session.print({ path, ...settings }, () =>
        [printable(`Wrote ${path}. Commit it to share it.`), ...describeSettings(settings)].join(
          "\n",
        ),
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
      session.print(variables, () => posixExports(variables).trimEnd());
    });
}

function outcomeOf({ name, setup }: Worktree): string {
  if (!setup)
    return `No setup commands are configured, so none ran in ${name}. To propose some: wtask init`;
  return setup.state === "done" ? `${name} is ready.` : "";
}
