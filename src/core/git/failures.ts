import { statfsSync } from "node:fs";
import { join } from "node:path";
import { failed, invalid, shellWord, t, type WtaskError } from "../shared";
import { exists, ifPresent } from "../system";
import { readGitLink } from "./worktree-links";

interface Failure {
  exitCode: number;
  stderr: string;
}

/** Git has one exit code for every fatal error, so only its message tells the causes apart. */
export function explainFailure(args: readonly string[], cwd: string, failure: Failure): WtaskError {
  const said = failure.stderr.trim();
  const details = { git_args: args, git_exit_code: failure.exitCode, git_stderr: said };

  if (failure.exitCode < 0 && /^Error: spawn .* ENOENT/.test(said)) {
    if (!exists(cwd)) return folderMissing(cwd);
    return failed("git_not_found", t("Git was not found. Install git 2.39 or newer."));
  }
  if (said.includes("detected dubious ownership")) {
    return failed(
      "dubious_ownership",
      t("Git does not trust {0}, because another user owns it.\n{1}", cwd, said),
      { details },
    );
  }
  if (/^fatal: not a git repository \(or any/m.test(said)) {
    return invalid("not_a_repository", t("{0} is not in a git repository.", cwd), { details });
  }
  if (
    /: Permission denied$|insufficient permission|Read-only file system|spawn .* EACCES/m.test(said)
  ) {
    return failed("no_permission", t("No permission: {0}", said), { details });
  }
  if (isDiskFull(said, cwd)) {
    return failed("disk_full", t("The disk is full: {0}", said), { details });
  }
  if (said.includes("must be run in a work tree") && isTakenForBare(cwd)) {
    const message = t(
      "Git takes the worktree {0} for a bare repository, as extensions.worktreeConfig lets core.bare reach it. To mend that, run: {1}",
      cwd,
      `git -C ${shellWord(cwd)} config --worktree core.bare false`,
    );
    return failed("taken_for_bare", message, { details });
  }
  if (DAMAGE.test(said)) return damagedMetadata(said, details);

  const reason =
    said ||
    (failure.exitCode < 0 ? t("it was stopped by a signal") : t("exit code {0}", failure.exitCode));
  return failed("git_failed", t("git {0} failed: {1}", verbOf(args), reason), { details });
}

/** Only a linked worktree's git folder has this file, and no other cause leaves one without files. */
function isTakenForBare(cwd: string): boolean {
  const gitDir = readGitLink(cwd);
  return gitDir !== null && exists(join(gitDir, "commondir"));
}

const LITTLE_ROOM_BYTES = 100_000_000;

function isDiskFull(said: string, cwd: string): boolean {
  if (/No space left on device|Disk quota exceeded|Out of diskspace/.test(said)) return true;
  // In a checkout, git names the file that it could not write, but not the cause.
  const disk = said.includes("unable to write file") && ifPresent(() => statfsSync(cwd));
  return !!disk && disk.bavail * disk.bsize < LITTLE_ROOM_BYTES;
}

const DAMAGE =
  /not a git repository:|invalid gitfile format|bad config line|index file (corrupt|smaller)|is corrupt|object file .* is empty|bad object HEAD|unexpected line in .*packed-refs|failed to read .*commondir/;

export function damagedMetadata(said: string, details?: Record<string, unknown>): WtaskError {
  return failed("damaged_metadata", t("Git's own files are damaged: {0}", said), {
    hint: "wtask doctor",
    details,
  });
}

export function folderMissing(folder: string): WtaskError {
  return failed("folder_missing", t("The folder {0} does not exist.", folder));
}

export function verbOf(args: readonly string[]): string {
  return (
    args.find(
      (arg, index) =>
        !arg.startsWith("-") && !["-c", "--config-env"].includes(args[index - 1] ?? ""),
    ) ?? ""
  );
}
