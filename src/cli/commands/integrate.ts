import { Option, type Command } from "commander";
import type {
  IntegrateOptions,
  Integration,
  IntegrationReport,
  QueueControls,
  RemovedWorktree,
} from "../../core/manager";
import {
  hasErrorCode,
  printable,
  refused,
  shellWord,
  toWtaskError,
  WtaskError,
} from "../../core/shared";
import { errorJson, reportError } from "../errors";
import { thisWorktree } from "../here";
import type { Session } from "../session";
import { offeringToCommit, withUncommittedOptions } from "../uncommitted";

type Options = IntegrateOptions & Partial<Record<"remove" | "mergeUpstream" | "local", boolean>>;
type Report = IntegrationReport & { removed?: RemovedWorktree[] };

export function addIntegrateCommand(program: Command, session: Session): void {
  const strategies = ["merge", "squash", "rebase", "cherry-pick"];
  withUncommittedOptions(program.command("integrate [name...]"))
    .description("merge worktrees into their target branch, each verified on top of the last")
    .addOption(
      new Option("--strategy <how>", "how to merge them").choices(strategies).default("merge"),
    )
    .option("--into <branch>", "another branch than the target")
    .addOption(
      new Option(
        "--remove",
        "then remove those that were merged, and complete their tasks",
      ).conflicts(["into", "leaveUncommitted"]),
    )
    .addOption(
      new Option(
        "--merge-upstream",
        "if the target has diverged from its upstream, merge that first",
      ).conflicts("local"),
    )
    .option("--local", "merge into the local target, without its upstream's commits")
    .action(async (given: string[], options: Options) => {
      const manager = await session.open();
      const names = given.length > 0 ? given : [thisWorktree(manager)];
      const controls = (): QueueControls => ({
        ...session.controls(),
        onTurn: (name) => {
          if (names.length > 1) session.note(`== ${name} ==`);
        },
      });
      const run = (diverged: Options["diverged"]): Promise<Report> =>
        offeringToCommit(session, { ...options, diverged }, (choice): Promise<Report> =>
          options.remove
            ? manager.workflows.mergeAndRemove(names, choice, controls())
            : manager.integration.integrate(names, choice, controls()),
        );
      const chosen = options.mergeUpstream ? "merge" : options.local ? "local" : undefined;
      const report = await run(chosen).catch(async (error: unknown) => {
        await offerToMergeUpstream(session, error);
        return run("merge");
      });
      printReport(session, report);
    });
}

/** Throws unless that is the way past the error, and the user takes it. */
async function offerToMergeUpstream(session: Session, error: unknown): Promise<void> {
  if (!hasErrorCode(error, "target_diverged") || !session.canPrompt) throw error;
  const { message, hint, details } = toWtaskError(error);
  session.note(message);
  if (await session.confirm(printable(`Merge ${String(details.upstream)} first?`))) return;
  throw refused("target_diverged", "Nothing was merged.", { hint, details });
}

function printReport(session: Session, { error, ...report }: Report): void {
  const { integrations, removed = [] } = report;
  const result = {
    ...report,
    integrations: integrations.map((it) => ({
      ...it,
      error: it.error && errorJson(withUpdateHint(it.error, it)),
    })),
  };
  const text = (): string =>
    [
      ...integrations.map(describe),
      ...removed.map(
        ({ name }) => `Removed ${name}. To undo that: wtask restore ${shellWord(name)}`,
      ),
    ]
      .map(printable)
      .join("\n");
  if (!error) {
    session.print(result, text);
    return;
  }
  // A single failure speaks for itself.
  const isPlain = integrations.length === 1 && integrations[0]?.outcome === "failed";
  if (!session.json && !isPlain) session.print(null, text);
  const failures = integrations.flatMap((it) => (it.error ? withUpdateHint(it.error, it) : []));
  const [first = error, ...more] = failures;
  session.fail(first, result);
  for (const failure of more) reportError(failure);
  const changedNothing =
    removed.length === 0 && !integrations.some(({ outcome }) => outcome === "landed");
  const isRefusal = [first, ...more].every(({ kind }) => kind === "refused");
  session.exitCode = isRefusal && changedNothing ? 3 : 1;
}

function withUpdateHint(error: WtaskError, { name, target, strategy }: Integration): WtaskError {
  if (!hasErrorCode(error, "integration_conflict", "verify_failed")) return error;
  const rebase = ["rebase", "cherry-pick"].includes(strategy) ? " --rebase" : "";
  // An update from a diverged target takes only the local branch.
  const update = [target, error.details.upstream]
    .filter((from) => typeof from === "string")
    .map((from) => `wtask update ${shellWord(name)} --from ${shellWord(from)}${rebase}`)
    .join(", then ");
  const hint =
    error.code === "verify_failed"
      ? `Fix it in the worktree. If it fails only once merged, first run: ${update}`
      : update;
  return new WtaskError(error.kind, error.code, error.message, { details: error.details, hint });
}

function describe(integration: Integration): string {
  const { name, target, outcome, commit, verified, upstream, waits_for, error } = integration;
  const checked = verified ? "verified" : 'not verified: no "verify" commands are configured';
  const why = error?.message.split("\n", 1)[0]?.replace(/:$/, ".") ?? "";
  return {
    landed: `${name} was merged into ${target} as ${String(commit?.slice(0, 8))}${upstream ? `, on top of ${upstream}` : ""}, ${checked}.`,
    nothing_new: `${name} has nothing that ${target} lacks.`,
    failed: `${name} was not merged. ${why}`,
    skipped:
      waits_for.length > 0
        ? `${name} was not tried, because it builds on ${waits_for.join(", ")}.`
        : `${name} was not tried.`,
  }[outcome];
}
