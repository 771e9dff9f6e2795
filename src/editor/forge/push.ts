import type { OpenedPullRequest, Pushed as PushResult, PushOptions } from "../../core/manager";
import { cancelled, t, toWtaskError, type Controls } from "../../core/shared";
import type { Editor } from "../editor";
import type { Runner } from "../integration/runner";
import type { WorktreeRow } from "../model/project";
import { idOf, isWorkable } from "../model/rows";
import { chooseWorktree } from "../ui/choose";
import { inertLabel } from "../ui/inert-text";
import { ask, showInfo, showWarning } from "../ui/messages";
import { pickOne } from "../ui/prompts";
import { openPage } from "./activate";

/** What the commands give once the branch is pushed, so that Exit can go on. */
export interface Pushed {
  notice?: string;
}

export function addPushCommands(editor: Editor, runner: Runner): void {
  const pushAndOpen = async (args: unknown[], draft: boolean): Promise<Pushed> => {
    const row = await chooseWorktree(editor.model, args, {
      placeholder: t("Choose the worktree to push"),
      accepts: isWorkable,
      preferCurrent: true,
    });
    const isHosted = draft || (await row.project.manager.forge.available());
    return isHosted ? openOnHost(editor, runner, row, draft) : pushOnly(runner, row);
  };
  editor.command("push", (...args) => pushAndOpen(args, false));
  editor.command("pushDraft", (...args) => pushAndOpen(args, true));
}

async function openOnHost(
  editor: Editor,
  runner: Runner,
  row: WorktreeRow,
  draft: boolean,
): Promise<Pushed> {
  let opened: OpenedPullRequest;
  try {
    opened = await push(runner, row, (options, controls) =>
      row.project.manager.forge.openPullRequest(idOf(row), { ...options, draft }, controls),
    );
  } catch (error) {
    const { code, message, details } = toWtaskError(error);
    if (code === "parent_not_pushed" || code === "no_target") {
      if (!(await ask(t("Push without a pull request?"), message, t("Push")))) throw cancelled();
      return pushOnly(runner, row);
    }
    if (!("url" in details)) throw error;
    // The branch is pushed, and the host's page needs no login of gh or glab.
    void showWarning(message);
    if (typeof details.url === "string") await openPage(details.url);
    return { notice: message };
  }
  const { branch, pr, created } = opened;
  const notice = created
    ? t("Opened pull request {0} for {1}.", pr.number, branch)
    : t("Pushed {0}. Its pull request is {1}.", branch, pr.number);
  editor.inBackground(
    showInfo(notice, t("Show Pull Request")).then((isWanted) =>
      isWanted ? openPage(pr.url) : undefined,
    ),
  );
  return { notice };
}

async function pushOnly(runner: Runner, row: WorktreeRow): Promise<Pushed> {
  const { integration, forge } = row.project.manager;
  const { branch, remote, url, pull_request } = await push(runner, row, (options, controls) =>
    integration.push(idOf(row), options, controls),
  );
  if (url) await openPage(url);
  const outcome = pull_request
    ? t("Pushed to {0} on {1}, for pull request {2}.", branch, remote, pull_request)
    : !url && t("Pushed {0} to {1}. Its page for pull requests is not known.", branch, remote);
  const notice = [outcome, await forge.takeHint()].filter(Boolean).join(" ");
  if (!notice) return {};
  void showInfo(notice);
  return { notice };
}

/** Asks whether to replace old commits after a rebase, and which of several branches is a pull request's. */
function push<Result extends PushResult>(
  runner: Runner,
  row: WorktreeRow,
  send: (options: PushOptions, controls: Controls) => Promise<Result>,
): Promise<Result> {
  const answers: PushOptions = {};
  return runner.run({
    title: t("Pushing {0}", row.worktree.name),
    rows: [row],
    mayLeaveOut: true,
    work: async (choice, controls) => {
      for (;;) {
        try {
          return await send({ ...choice, ...answers }, controls);
        } catch (error) {
          const { code, message, details } = toWtaskError(error);
          const branches = Array.isArray(details.branches) ? details.branches.map(String) : [];
          if (code === "pull_request_branch" && branches.length > 0) {
            const items = branches.map((to) => ({ label: inertLabel(to), to }));
            answers.to = (await pickOne(items, t("Choose the pull request's branch"))).to;
            continue;
          }
          if (code !== "push_rewritten") throw error;
          const question = t("Replace the old commits on {0}?", String(details.remote));
          if (!(await ask(question, message, t("Replace")))) throw cancelled();
          answers.replace = String(details.commit);
        }
      }
    },
  });
}
