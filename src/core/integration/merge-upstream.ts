import { shortRefName } from "../git";
import type { Repository } from "../repository";
import { failed, hasErrorCode, shellWord, t, toWtaskError, type Controls } from "../shared";
import { fileList } from "./file-list";
import { produceResult, type Job } from "./result";
import { deleteScratchCheckout } from "./scratch-checkout";
import type { LandingStart } from "./target-branch";

/**
 * The commit that the job builds on. For a diverged target that is its merge with the upstream,
 * which is verified and lands together with the work, or not at all.
 */
export async function commitToBuildOn(
  repo: Repository,
  job: Job,
  { from, onto, upstream }: LandingStart,
  controls: Controls,
): Promise<string> {
  if (!upstream || upstream.commit === onto) return onto;
  const { target } = job;
  const [name, head] = [shortRefName(upstream.name), upstream.commit];
  const tip = { head, branch: null, base: null, target, landings: [] };
  const merge: Job = {
    ...job,
    strategy: "merge",
    onto: from,
    head,
    name,
    label: name,
    tip,
    verify: [],
  };
  try {
    const merged = await produceResult(repo, merge, controls);
    await deleteScratchCheckout(repo, job.id, controls);
    return merged ?? from;
  } catch (error) {
    if (!hasErrorCode(error, "integration_conflict")) throw error;
    const files = toWtaskError(error).details.files as string[];
    throw failed(
      "upstream_conflict",
      t(
        "{0} conflicts with {1}, so nothing was merged. Merge it in the checkout of {1} first:\n{2}",
        name,
        target,
        fileList(files),
      ),
      { hint: `There: git merge ${shellWord(name)}`, details: { files } },
    );
  }
}
