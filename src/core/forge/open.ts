import { Git, resolveCommit, trackingRef } from "../git";
import {
  connect,
  isSameProject,
  projectAt,
  requireRemotes,
  type HostProject,
  type Remotes,
} from "../hosts";
import { push, type Pushed, type PushOptions } from "../integration";
import { get, taskOfWorktree, type Worktree } from "../model";
import type { Repository } from "../repository";
import { failed, refused, shellWord, shorten, t, toWtaskError, type Controls } from "../shared";
import { getWithParents } from "../state";
import { answerKey, type PullRequestState } from "../store";
import { ownSubject } from "./issues";
import { askAbout, isOpen, pushedWorktrees, stateOf } from "./pushed";
import { hostBranchOfTarget } from "./record-merged";
import { remember } from "./refresh";

export interface OpenOptions extends PushOptions {
  draft?: boolean;
}

export interface OpenedPullRequest extends Pushed {
  url: string;
  pr: PullRequestState;
  /** False if it was open already. */
  created: boolean;
}

const MAX_TITLE = 240;

/** Pushes the worktree's branch, and opens its pull request unless one is open. */
export async function openPullRequest(
  repo: Repository,
  wanted: string,
  { draft = false, ...options }: OpenOptions = {},
  controls: Controls = {},
): Promise<OpenedPullRequest> {
  const remotes = await requireRemotes(repo);
  const base = await baseOf(repo, remotes, await getWithParents(repo, wanted), controls);
  const pushed = await push(repo, wanted, options, controls);
  try {
    const worktree = await get(repo, wanted);
    const { pr, created } = await findOrOpen(
      repo,
      remotes,
      { worktree, pushed, base, draft },
      controls,
    );
    await remember(repo, worktree, pr);
    const { name, task_id } = worktree;
    if (created)
      repo.store.log("pull_request.opened", {
        worktree: name,
        task_id,
        number: pr.number,
        url: pr.url,
      });
    return { ...pushed, url: pr.url, pr, created };
  } catch (cause) {
    const { code, message, details } = toWtaskError(cause);
    if (code === "cancelled") throw cause;
    throw failed(
      code,
      t("{0} was pushed, but opening its pull request failed. {1}", pushed.branch, message),
      {
        details: { ...details, url: pushed.url },
        cause,
      },
    );
  }
}

async function findOrOpen(
  repo: Repository,
  remotes: Remotes,
  {
    worktree,
    pushed,
    base,
    draft,
  }: { worktree: Worktree; pushed: Pushed; base: string; draft: boolean },
  controls: Controls,
): Promise<Pick<OpenedPullRequest, "pr" | "created">> {
  const { home, projects, remote } = remotes;
  const place = projects.get(pushed.remote);
  const isCheckedOut = pushed.pull_request !== undefined;
  const source = !isCheckedOut && place?.host === home.host ? place.project : null;
  const [asked] = await pushedWorktrees(repo, remotes, [worktree]);
  const { branch } = pushed;
  const one = {
    worktree,
    key: answerKey(worktree),
    number: null,
    known: null,
    ...asked,
    branch,
    source,
  };
  if (!source && !one.number)
    throw failed("no_host", t('The remote "{0}" is not on {1}.', pushed.remote, home.host));
  const api = connect(repo, home, controls);
  controls.onProgress?.(t("Asking {0}…", home.host));
  const [found] = await askAbout(repo, api, [one]);
  // Work that is merged needs no second one.
  const isMerged = found?.state === "merged" && found.head === worktree.head;
  if (found && (isOpen(found) || isMerged || one.number)) return { pr: found, created: false };
  if (!source) throw failed("no_pull_request", t('"{0}" has no pull request.', worktree.name));

  const task = taskOfWorktree(repo.store.ledger(), worktree);
  const { git } = repo;
  const tip = worktree.head ?? branch;
  const start = await resolveCommit(git, trackingRef({ remote, branch: base }));
  const template = await readTemplate(git, start ?? tip, api.templates);
  // A merge copies the title into the history, which every agent reads.
  const title =
    (task && ownSubject(task)) ?? (await titleOfCommits(git, tip, start ?? worktree.base?.commit));
  const body = [task?.issue && closingReference(task.issue, home), template]
    .filter(Boolean)
    .join("\n\n");
  const made = await api.open({
    ...{ source, branch, base, body, draft },
    title: shorten(title.replace(/\s+/g, " ").trim() || branch, MAX_TITLE),
  });
  return { pr: stateOf(made), created: true };
}

/** A stacked worktree's goes against its parent's branch, so that it shows only its own work. */
async function baseOf(
  repo: Repository,
  remotes: Remotes,
  worktree: Worktree,
  controls: Controls,
): Promise<string> {
  const { remote, home } = remotes;
  const { name, parents, stands_on, pr } = worktree;
  if (pr && isOpen(pr)) return pr.base;
  if (parents.length > 1) {
    throw refused(
      "parent_not_pushed",
      t(
        '"{0}" builds on {1}, and a pull request has one base. Merge all but one first.',
        name,
        parents.join(", "),
      ),
    );
  }
  const key = stands_on.find((it) => it.name === parents[0])?.key;
  if (key === undefined) {
    const target = await hostBranchOfTarget(repo, worktree);
    if (target) return target;
    throw refused("no_target", t('"{0}" has no target branch.', name));
  }
  const parent = await get(repo, key);
  const [pushed] = await pushedWorktrees(repo, remotes, [parent]);
  // A checked-out pull request's branch has another name on the host.
  const head = pushed?.number ? await connect(repo, home, controls).head(pushed.number) : null;
  if (head && isSameProject(head.source, home.project)) return head.branch;
  const { branch } = parent;
  if (!head && branch && (await resolveCommit(repo.git, trackingRef({ remote, branch }))))
    return branch;
  if (head || (pushed?.source && !isSameProject(pushed.source, home.project))) {
    throw refused(
      "parent_not_pushed",
      t(
        '"{0}" builds on "{1}", whose branch is in a fork and cannot be a base. Wait until that is merged.',
        name,
        parent.name,
      ),
      { details: { parent: parent.name } },
    );
  }
  throw refused(
    "parent_not_pushed",
    t(
      '"{0}" builds on "{1}", whose branch is not on {2}. Push that first.',
      name,
      parent.name,
      remote,
    ),
    { hint: `wtask push ${shellWord(parent.name)} --pr`, details: { parent: parent.name } },
  );
}

/** From the commit, not from the disk, where a link could lead to a private file. */
async function readTemplate(
  git: Git,
  commit: string,
  places: readonly string[],
): Promise<string | null> {
  const tops = await git.fields(["ls-tree", "-z", "--full-tree", commit]);
  const folders = [
    ...new Set(places.filter((it) => it.includes("/")).map((it) => it.replace(/[^/]*$/, ""))),
  ];
  const inner = await git.fields(["ls-tree", "-z", "--full-tree", commit, "--", ...folders]);
  const files = new Map(
    [...tops, ...inner].map((entry) => {
      const [, blob, path = ""] = /^100\d+ blob (\w+)\t(.*)$/s.exec(entry) ?? [];
      return [path.toLowerCase(), blob];
    }),
  );
  const blob = places.map((it) => files.get(it)).find(Boolean);
  return blob ? git.text(["cat-file", "blob", blob]) : null;
}

/** The first commit usually says what the work is for. */
async function titleOfCommits(git: Git, tip: string, start: string | undefined): Promise<string> {
  const range = start ? [`^${start}`, "--reverse"] : ["--max-count=1"];
  return (
    (
      await git.lines([
        "log",
        "--no-show-signature",
        "--no-merges",
        "--format=%s",
        tip,
        ...range,
        "--",
      ])
    )[0] ?? ""
  );
}

function closingReference(
  { number, url }: { number: number; url: string },
  home: HostProject,
): string {
  const place = projectAt(url.replace(/(\/-)?\/\w+\/\d+$/, ""));
  if (place?.host !== home.host) return `Closes ${url}`;
  return `Closes ${isSameProject(place.project, home.project) ? "" : place.project}#${number}`;
}
