import { realpathSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { gitDirOf } from "../git";
import { eventOf, recordByKey, type Worktree } from "../model";
import type { Repository } from "../repository";
import { refused, shellWord, t, type WtaskError } from "../shared";
import { liveLeases } from "../store";
import { ifPresent, samePath } from "../system";
import { fingerprint, isAsWeMadeIt, listMade } from "./made-by-us";

/**
 * Makes a trusted pull request untrusted again before it gets `commit`, and takes back the ignored
 * files and links that trust gave it. Refuses where the new code would still run or find a secret.
 */
export async function revokeTrust(
  repo: Repository,
  { key, name, path, head }: Worktree,
  commit: string,
): Promise<void> {
  const refusal = (message: string): WtaskError =>
    refused("untrusted_code", message, {
      hint: `Read them with "git diff ${String(head).slice(0, 12)} ${commit.slice(0, 12)}", then: wtask update ${shellWord(name)} --trust`,
      details: { commit },
    });
  const checkout = { path, gitDir: gitDirOf(path) };
  const tracked = new Set(
    await repo.git.inCheckout(path).fields(["ls-files", "-z", "--recurse-submodules"]),
  );
  const top = realpathSync.native(path);
  // Through a linked folder, the file would be another checkout's.
  const isInside = (file: string): boolean =>
    samePath(
      ifPresent(() => realpathSync.native(dirname(join(top, file)))) ?? "",
      dirname(join(top, file)),
    );
  const given = listMade(checkout.gitDir).filter(
    (file) => !tracked.has(file) && isInside(file) && fingerprint(join(path, file)) !== null,
  );
  const edited = given.find((file) => !isAsWeMadeIt(checkout, file));
  if (edited !== undefined) {
    throw refusal(
      t('The new commits of "{0}" are not trusted, and could read your edited {1}.', name, edited),
    );
  }
  await repo.store.transact((tx) => {
    const user = liveLeases(repo.store).find((it) => samePath(it.path, path));
    if (user) {
      throw refusal(
        t('The new commits of "{0}" are not trusted, and {1} could run them.', name, user.label),
      );
    }
    const record = recordByKey(tx.ledger, key ?? "");
    if (record.pull_request) record.pull_request.trusted = false;
    record.setup = { state: "pending", step: null };
    tx.emit("worktree.untrusted", eventOf(record));
    tx.save();
    for (const file of given) unlinkSync(join(path, file));
  });
  repo.warn(
    t(
      '"{0}" is no longer trusted, as its pull request has changed. Its setup has to run again.',
      name,
    ),
  );
}
