import * as vscode from "vscode";
import type { Finding, FindingKind, RemovalPlan } from "../../core/manager";
import { cancelled, t, type Controls } from "../../core/shared";
import type { WorktreeRow } from "../model/project";
import { idOf } from "../model/rows";
import { inertLabel } from "../ui/inert-text";
import { ask, withProgress } from "../ui/messages";
import { browseFindings } from "./browse";
import { describeFindings } from "./findings-text";

export interface Planned {
  row: WorktreeRow;
  plan: RemovalPlan;
}

export interface Decision {
  /** With all that their plans show to be at risk. */
  remove: Planned[];
  keep: WorktreeRow[];
}

/** What a button does. Without a decision, the worktrees are checked and shown again. */
type Buttons = Map<string, () => Promise<Decision | undefined> | Decision>;

/** Checks the worktrees and, only if something speaks against removing them, asks. */
export async function review(rows: readonly WorktreeRow[]): Promise<Decision> {
  const unlocking = new Set<WorktreeRow>();
  for (let wanted = rows; ;) {
    const checked = await withProgress(t("Checking for work that exists only there"), (controls) =>
      planAll(wanted, controls),
    );
    const planned = checked.map(({ row, plan }) => ({
      row,
      plan: unlocking.has(row) ? row.project.manager.removal.pastLock(plan) : plan,
    }));
    const blocked = planned.filter(({ plan }) => plan.verdict.blocks.length > 0);
    const risky = planned.filter(({ plan }) => plan.verdict.at_risk.length > 0);
    if (blocked.length > 0) {
      wanted = await askAboutBlocks(planned, blocked, unlocking);
    } else if (risky.length > 0) {
      const decision = await askAboutRisks(planned, risky);
      if (decision) return decision;
    } else {
      return { remove: planned, keep: [] };
    }
  }
}

async function planAll(rows: readonly WorktreeRow[], { signal }: Controls): Promise<Planned[]> {
  const planned: Planned[] = [];
  for (const project of new Set(rows.map((row) => row.project))) {
    const own = rows.filter((row) => row.project === project);
    const plans = await project.manager.removal.plan(own.map(idOf));
    if (signal?.aborted) throw cancelled();
    planned.push(...own.map((row, index) => ({ row, plan: plans[index] as RemovalPlan })));
  }
  return planned;
}

/** Lifts what the user agrees to lift, and returns the worktrees to go on with. */
async function askAboutBlocks(
  all: Planned[],
  blocked: Planned[],
  unlocking: Set<WorktreeRow>,
): Promise<WorktreeRow[]> {
  const blockedBy = (kind: FindingKind): WorktreeRow[] =>
    blocked.filter(({ plan }) => plan.verdict.blocks.some((it) => it.kind === kind)).map(rowOf);
  const [busy, locked] = [blockedBy("in_use"), blockedBy("locked")];
  const others = all.filter((it) => !blocked.includes(it)).map(rowOf);
  const [skip, stop, unlock] = [
    t("Remove the Others"),
    t("Stop and Remove"),
    t("Unlock and Remove"),
  ];
  const repair = t("Check and Repair");
  const question =
    blocked.length === 1
      ? t('"{0}" cannot be removed yet.', blocked[0]?.plan.worktree.name ?? "")
      : t("{0} worktrees cannot be removed yet.", blocked.length);
  const chosen = await ask(
    question,
    describe(blocked, ({ verdict }) => verdict.blocks),
    ...(others.length > 0 ? [skip] : []),
    ...(busy.length > 0 ? [stop] : []),
    ...(locked.length > 0 ? [unlock] : []),
    ...(blockedBy("check_failed").length > 0 ? [repair] : []),
  );
  if (chosen === skip) return others;
  if (chosen === stop) {
    for (const row of busy) await row.project.manager.agents.stop(idOf(row), ["commands"]);
  } else if (chosen === unlock) {
    for (const row of locked) unlocking.add(row);
  } else {
    if (chosen === repair) await vscode.commands.executeCommand("worktreeTasks.doctor");
    throw cancelled();
  }
  return all.map(rowOf);
}

async function askAboutRisks(all: Planned[], risky: Planned[]): Promise<Decision | undefined> {
  const safe = all.filter((it) => !risky.includes(it));
  const folders = [...new Set(risky.flatMap(({ plan }) => plan.unknown_folders))];
  const keep = safe.length > 0 ? t("Keep {0}, Remove {1}", risky.length, safe.length) : t("Keep");
  const buttons: Buttons = new Map();
  buttons.set(keep, () => ({ remove: safe, keep: risky.map(rowOf) }));
  buttons.set(t("Remove Anyway"), () => ({ remove: all, keep: [] }));
  buttons.set(t("Look First"), () => browseFindings(risky.map(({ plan }) => plan)));
  if (folders.length > 0) {
    buttons.set(t("Always Treat as Disposable…"), () => declareDisposable(risky, folders));
  }

  const [first] = risky as [Planned];
  const question = first.row.project.manager.removal.riskHeadline(risky.map(({ plan }) => plan));
  const { trashDays } = first.row.project.manager.setup.readConfig();
  const isUnsaved = ({ kind }: Finding): boolean => kind === "unsaved";
  const hasUnsaved = risky.some(({ plan }) => plan.verdict.at_risk.some(isUnsaved));
  const detail = [
    describe(risky, ({ verdict }) => [
      ...verdict.at_risk,
      ...verdict.noted.filter(({ kind }) => kind === "unmerged" || kind === "dependents"),
    ]),
    ...(hasUnsaved ? [t("Unsaved text goes to the trash too, as a copy beside its file.")] : []),
    trashDays === 1
      ? t("What you remove can be restored for 1 day.")
      : t("What you remove can be restored for {0} days.", trashDays),
  ].join("\n\n");
  const act = buttons.get((await ask(question, detail, ...buttons.keys())) ?? "");
  if (!act) throw cancelled();
  return act();
}

async function declareDisposable(risky: Planned[], folders: string[]): Promise<undefined> {
  const picked = await vscode.window.showQuickPick(
    folders.map((folder) => ({ label: inertLabel(folder), folder, picked: folders.length === 1 })),
    {
      canPickMany: true,
      title: t("Always Treat as Disposable"),
      placeHolder: t("These folders will go without a question, and cannot be restored"),
    },
  );
  for (const { row, plan } of risky) {
    const disposable = (picked ?? [])
      .filter(({ folder }) => plan.unknown_folders.includes(folder))
      .map(({ folder }) => `/${folder.replace(/[\\*?[]/g, "\\$&")}`);
    if (disposable.length > 0) await row.project.manager.setup.updatePrivateConfig({ disposable });
  }
  return undefined;
}

function describe(planned: Planned[], findingsOf: (plan: RemovalPlan) => Finding[]): string {
  return describeFindings(
    planned.map(({ plan }) => ({ name: plan.worktree.name, findings: findingsOf(plan) })),
  );
}

function rowOf({ row }: Planned): WorktreeRow {
  return row;
}
