import { Git, listRemoteRefs, trackingRef, type RemoteBranch } from "../git";
import { readMoves } from "../merged";
import { refused, shellWord, t, WtaskError, type Controls } from "../shared";
import type { WorktreeRecord } from "../store";
import { fileList } from "./file-list";

/** A remote's commits that this branch had before it was rewritten. */
export interface Rewritten {
  /** Where the remote's branch is. */
  commit: string;
  /** The ones that would go, newest first, each as its short id and subject. */
  commits: string[];
}

/** For a push that was rejected. Throws unless the remote has only what was rewritten here. */
export async function findRewritten(
  git: Git,
  place: RemoteBranch,
  { branch, last_update }: Pick<WorktreeRecord, "last_update"> & { branch: string },
  controls: Controls,
): Promise<Rewritten> {
  const ref = `refs/heads/${branch}`;
  const moves = await readMoves(git, branch);
  const former = [
    ...moves.flatMap(
      ({ action }, index) => (REWRITES.test(action) && moves[index + 1]?.commit) || [],
    ),
    ...(last_update?.branch === branch ? [last_update.from] : []),
  ];
  // The commits that the branch had, and has no more.
  const dropped = await git.lines(["rev-list", "--ignore-missing", "--stdin", "--"], {
    input: [...former, `^${ref}`, ""].join("\n"),
  });
  if (dropped.length === 0) throw pullFirst(place);
  const commit = await askRemote(git, place, controls);
  if (!commit || !dropped.includes(commit)) {
    const pushed = await git.lines([
      "rev-list",
      "--ignore-missing",
      trackingRef(place),
      `^${ref}`,
      "--",
    ]);
    throw pushed.some((it) => dropped.includes(it)) ? othersOnTop(place) : pullFirst(place);
  }
  const format = ["--no-commit-header", "--format=%h %s"];
  return { commit, commits: await git.lines(["rev-list", ...format, commit, `^${ref}`, "--"]) };
}

const REWRITES = /^(rebase.*\(finish\)|commit \(amend\)|reset: undo the update)/;

/** Asks where a push goes, which need not be where a fetch comes from. */
async function askRemote(
  git: Git,
  { remote, branch }: RemoteBranch,
  controls: Controls,
): Promise<string | undefined> {
  // A fork's address is no remote, and has neither.
  const [fetchUrl, pushUrl] = await Promise.all([
    git.text(["remote", "get-url", "--", remote], { expect: [0, 2] }),
    git.text(["remote", "get-url", "--push", "--", remote], { expect: [0, 2] }),
  ]);
  const ref = `refs/heads/${branch}`;
  const asked = pushUrl === fetchUrl ? remote : pushUrl;
  return (await listRemoteRefs(git, asked, ref, controls)).get(ref);
}

export function offerToReplace(
  name: string,
  place: RemoteBranch,
  rewritten: Rewritten,
): WtaskError {
  return refused(
    "push_rewritten",
    t(
      "{0} on {1} still has these commits, which have been rewritten here. Nothing was pushed.\n{2}",
      place.branch,
      place.remote,
      fileList(rewritten.commits),
    ),
    {
      hint: `To replace exactly those: wtask push ${shellWord(name)} --replace`,
      details: { ...place, ...rewritten },
    },
  );
}

export function othersOnTop({ remote, branch }: RemoteBranch): WtaskError {
  return refused(
    "push_rejected",
    t(
      "{0} has been rewritten here, and {1} has newer commits on top of the old ones. Nothing was pushed. Fetch and cherry-pick the newer commits, and then replace the branch there with git.",
      branch,
      remote,
    ),
  );
}

function pullFirst({ remote, branch }: RemoteBranch): WtaskError {
  return refused(
    "push_rejected",
    t(
      "{0} on {1} has commits that are not here. Pull them first; nothing was pushed.",
      branch,
      remote,
    ),
  );
}
