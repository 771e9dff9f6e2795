import type { Stats } from "node:fs";
import type { InstallTime } from "../../setup";
import type { RawPath } from "../../system";

/** A file or link in a folder of packages or caches. */
export interface Found {
  path: RawPath;
  stat: Stats;
  /** When it came to be here as it is, in milliseconds. */
  writtenAt: number;
  /** The part of setup that was running then. */
  madeBy: InstallTime["by"] | null;
}

/**
 * Only a `replaceable` file may be deleted. An `unexplained` one may be somebody's work. One that
 * is `along` is not, but stays, as the rest of a patched package does.
 */
export type Fate = "replaceable" | "along" | "unexplained";

export function toFound(
  path: RawPath,
  stat: Stats,
  folder: Stats,
  installs: readonly InstallTime[],
): Found {
  // The change time betrays a file that was moved or copied in with its old date. But that of a
  // hard link into a package store changes whenever another project links the file.
  const writtenAt = stat.nlink > 1 ? Math.max(stat.mtimeMs, folder.birthtimeMs) : stat.ctimeMs;
  const during = (time: number): InstallTime | undefined =>
    installs.find(({ start, end }) => start <= time && time < end);
  // A later setup that only changes a patch's mode has not made it.
  // Packages that were moved in keep the dates of the install that they were copied from.
  const editedBetween =
    !during(writtenAt)?.within &&
    stat.nlink === 1 &&
    stat.mtimeMs >= (installs[0]?.end ?? 0) &&
    !during(stat.mtimeMs);
  return { path, stat, writtenAt, madeBy: editedBetween ? null : (during(writtenAt)?.by ?? null) };
}

/** For a file of which no package manager has a record. */
export function fateBySetup({ madeBy }: Found): Fate {
  return madeBy ? "replaceable" : "unexplained";
}

/** For a file that is part of no package. The user may have written it while setup's commands ran. */
export function fateOfLoose(file: Found): Fate {
  return file.madeBy === "commands" ? "along" : fateBySetup(file);
}
