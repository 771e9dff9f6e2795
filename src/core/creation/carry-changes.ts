import { lstatSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { readStatus, type StatusEntry } from "../git";
import type { Repository } from "../repository";
import { Destination } from "../setup";
import { digest, failed, invalid, refused, t } from "../shared";
import { canonical, ifPresent, listIfPresent, samePath } from "../system";

export interface CarriedChanges {
  source: string;
  entries: StatusEntry[];
  /** Input for `update-index --index-info`. */
  staged: string;
  /** Differs once the source has another commit, index or changed file. */
  digest: string;
}

/** Reads the current checkout's uncommitted work. Neither it nor the stash is ever written to. */
export async function readChanges(repo: Repository, commit: string): Promise<CarriedChanges> {
  const source = repo.currentPath;
  if (!source)
    throw invalid(
      "no_checkout",
      t("{0} is not in a checkout, so it has no changes to copy.", repo.openedFrom),
    );
  const git = repo.git.inCheckout(source);
  const [entries, raw] = await Promise.all([
    readStatus(git),
    git.fields([
      "diff-index",
      "--cached",
      "--raw",
      "-z",
      "--no-renames",
      "--ita-invisible-in-index",
      "--ignore-submodules=none",
      commit,
      "--",
    ]),
  ]);
  const conflicted = entries.find(({ kind }) => kind === "conflicted");
  if (conflicted) {
    throw refused(
      "unresolved_conflicts",
      t("Resolve the conflict in {0} first. A merge under way cannot be copied.", conflicted.path),
    );
  }
  let staged = "";
  for (let index = 0; index < raw.length; index += 2) {
    const [, mode, , id] = String(raw[index]).split(" ");
    staged += `${String(mode)} ${String(id)}\t${String(raw[index + 1])}\0`;
  }
  const stamps = entries.map(({ path }) => {
    const stats = ifPresent(() => lstatSync(join(source, path)));
    return [path, stats?.mode, stats?.size, stats?.mtimeMs];
  });
  return { source, entries, staged, digest: digest(JSON.stringify([commit, staged, stamps])) };
}

/** Repeats the changes in a fresh checkout of the same commit. */
export async function applyChanges(
  repo: Repository,
  top: string,
  { source, entries, staged }: CarriedChanges,
): Promise<void> {
  const nested = entries.filter(({ submodule, path }) => submodule || path.endsWith("/"));
  for (const { path } of nested)
    repo.warn(t("What is inside {0} was not copied: it is a repository of its own.", path));
  const files = entries.filter((entry) => !nested.includes(entry));

  for (const { path, renamedFrom, states } of files) {
    if (renamedFrom && states.includes("R")) removeFile(top, renamedFrom);
    removeFile(top, path);
  }
  const destination = new Destination(source, top);
  const present = files.filter(({ states }) => !states.includes("D"));
  for (const path of new Set(present.map((entry) => entry.path))) {
    const link = ifPresent(() => lstatSync(join(source, path)))?.isSymbolicLink();
    if (link ? destination.copyLink(path) : await destination.copyFile(path)) continue;
    throw failed(
      "changes_not_copied",
      t("{0} could not be copied. It may have changed meanwhile.", path),
    );
  }

  const git = repo.git.inCheckout(top);
  if (staged) await git.run(["update-index", "-z", "--index-info"], { input: staged });
  const announced = files
    .filter(({ states }) => states === ".A" || states === ".R")
    .map(({ path }) => path);
  if (announced.length === 0) return;
  const args = [
    "--literal-pathspecs",
    "add",
    "--intent-to-add",
    "--force",
    "--pathspec-from-file=-",
    "--pathspec-file-nul",
  ];
  await git.run(args, { input: announced.join("\0") });
}

/** Also removes the folders that this empties, since a file may take their place. */
function removeFile(top: string, path: string): void {
  const file = join(top, path);
  const behindLink = !samePath(canonical(dirname(file)), dirname(file));
  if (behindLink || ifPresent(() => lstatSync(file))?.isDirectory() !== false) return;
  rmSync(file);
  for (let folder = dirname(file); listIfPresent(folder).length === 0; folder = dirname(folder))
    rmdirSync(folder);
}
