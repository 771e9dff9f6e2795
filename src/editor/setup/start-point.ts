import * as vscode from "vscode";
import type { CreateRequest, StartRef } from "../../core/manager";
import { cancelled, invalid, t } from "../../core/shared";
import type { Project } from "../model/project";
import { isLinked } from "../model/rows";
import { inertLabel } from "../ui/inert-text";
import { dotted, taskLabel } from "../ui/labels";
import { askText, iconButton, pickOne, pickWithButtons } from "../ui/prompts";
import { unsavedIn } from "../ui/save-first";
import { startHere } from "./start-choices";

/** `choose` is given the typed text. A separator has none. */
type StartItem = vscode.QuickPickItem & {
  /** The text that means this item and no other. */
  name?: string;
  choose?: (typed: string) => CreateRequest | Promise<CreateRequest>;
};

const PULL_REQUEST = /^([#!]\d+|\d{1,6}|https?:\/\/.*)$/;
const COMMIT = /^([0-9a-f]{7,}|HEAD|.*(~|\^|@\{).*)$/;

const REF_ICONS = { branch: "git-branch", remote: "cloud", tag: "tag" };

/** Every way to start. */
export async function pickStartPoint(
  project: Project,
  { offerSparse = true } = {},
): Promise<CreateRequest> {
  const [refs] = await Promise.all([project.manager.worktrees.startRefs(), project.checkRemotes()]);
  const fetchFirst = iconButton("repo-fetch", t("Fetch First"));
  const sparse: StartItem = {
    label: `$(folder) ${t("Only Some Folders…")}`,
    choose: async () => withFolders(project, await pickStartPoint(project, { offerSparse: false })),
  };
  const asTyped: StartItem = {
    label: `$(git-commit) ${t("Commit or Pull Request, as Typed…")}`,
    alwaysShow: true,
    choose: async (typed) => {
      const text = (
        typed.trim() || (await askText({ prompt: t("A commit, or a pull request's URL") }))
      ).trim();
      return PULL_REQUEST.test(text) ? { pr: text } : { from: text };
    },
  };
  const items: StartItem[] = [
    ...itemsForHere(project),
    ...(refs.some(({ kind }) => kind === "remote")
      ? [
          {
            label: `$(cloud) ${t("The Remote's Default Branch")}`,
            description: t("as last fetched"),
            buttons: [fetchFirst],
            choose: () => ({ fresh: true }),
          },
        ]
      : []),
    {
      label: `$(arrow-right) ${t("Continue on an Existing Branch…")}`,
      choose: () => pickBranch(project, refs),
    },
    ...(project.hasRemote
      ? [{ label: `$(git-pull-request) ${t("Pull Request…")}`, choose: askPullRequest }]
      : []),
    ...(offerSparse ? [sparse] : []),
    ...itemsForTasks(project),
    { label: t("new branch from"), kind: vscode.QuickPickItemKind.Separator },
    ...refs.map((ref) => ({
      ...refItem(ref),
      name: ref.name,
      buttons: ref.kind === "remote" ? [fetchFirst] : [],
      choose: () => ({ from: ref.ref }),
    })),
    asTyped,
  ];
  const title = offerSparse ? t("New Worktree") : t("New Worktree with Only Some Folders");
  const { item, button, typed } = await pickWithButtons(items, {
    title,
    placeholder: t("Choose where to start"),
    highlight: (text) =>
      items.find(({ name }) => name === text) ??
      (PULL_REQUEST.test(text) || COMMIT.test(text) ? asTyped : undefined),
  });
  return { ...(await item.choose?.(typed)), ...(button && { fetch: true }) };
}

function itemsForHere(project: Project): StartItem[] {
  const { from, note, request } = startHere(project);
  const here = {
    label: `$(location) ${inertLabel(t("From {0}", from))}`,
    description: note,
    choose: () => request,
  };
  const { current } = project;
  if (current?.files?.length === 0 && unsavedIn([current]).length === 0) return [here];
  const label = `$(diff) ${t("With My Uncommitted Changes")}`;
  return [
    here,
    { label, description: t("copied, and left here too"), choose: () => ({ withChanges: true }) },
  ];
}

function itemsForTasks({ rows }: Project): StartItem[] {
  const items = rows.filter(isLinked).flatMap(({ task, worktree }): StartItem[] => {
    if (!task) return [];
    const label = `$(checklist) ${inertLabel(taskLabel(task))}`;
    return [
      {
        label,
        name: `#${task.id}`,
        description: inertLabel(worktree.branch ?? ""),
        choose: () => ({ fromTask: task.id }),
      },
    ];
  });
  return items.length > 0
    ? [{ label: t("on top of a task"), kind: vscode.QuickPickItemKind.Separator }, ...items]
    : [];
}

function refItem({ kind, name, subject }: StartRef, note?: string): vscode.QuickPickItem {
  return {
    label: `$(${REF_ICONS[kind]}) ${inertLabel(name)}`,
    description: inertLabel(dotted(note, subject)),
  };
}

async function pickBranch({ rows }: Project, refs: readonly StartRef[]): Promise<CreateRequest> {
  const places = new Map(
    rows
      .filter(({ worktree }) => worktree.status !== "removed")
      .map(({ worktree }) => [worktree.branch, worktree.name]),
  );
  const local = new Set(refs.filter(({ kind }) => kind === "branch").map(({ name }) => name));
  const items = refs
    .filter(
      ({ kind, name }) =>
        kind === "branch" || (kind === "remote" && !local.has(name.slice(name.indexOf("/") + 1))),
    )
    .map((ref) => {
      const place = places.get(ref.name);
      return { ...refItem(ref, place && t("checked out in {0}", place)), branch: ref.ref };
    });
  return { branch: (await pickOne(items, t("Choose the branch to continue on"))).branch };
}

async function askPullRequest(): Promise<CreateRequest> {
  return {
    pr: await askText({
      prompt: t("The number or URL of a pull request or merge request"),
      placeHolder: "123",
    }),
  };
}

async function withFolders(
  { manager, current, rows }: Project,
  request: CreateRequest,
): Promise<CreateRequest> {
  const named = request.branch ?? (request.from === "HEAD" ? undefined : request.from);
  const ofTask = rows.find((row) => isLinked(row) && row.task && row.task.id === request.fromTask);
  const folders = await manager.setup.listFolders(
    named ?? (ofTask ?? current)?.worktree.head ?? "HEAD",
  );
  if (folders.length === 0)
    throw invalid("unknown_folder", t("There are no folders to choose from."));
  const usual = manager.setup.readConfig().sparse;
  const depthOf = (folder: string): number => folder.split("/").length;
  const items = folders
    .sort((a, b) => depthOf(a) - depthOf(b))
    .map((folder) => ({
      label: `$(folder) ${inertLabel(folder)}`,
      folder,
      picked: usual.includes(folder),
    }));
  const picked = await vscode.window.showQuickPick(items, {
    placeHolder: t("Choose the folders to check out"),
    canPickMany: true,
  });
  if (!picked) throw cancelled();
  return { ...request, sparse: picked.map(({ folder }) => folder) };
}
