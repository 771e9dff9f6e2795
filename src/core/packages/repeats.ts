import { delimiter, join } from "node:path";
import type { Repository } from "../repository";
import { digest, linesOf } from "../shared";
import { readTextIfPresent, writeAtomically } from "../system";
import { identityOf, type Job } from "./conditions";

const REMEMBERED = 30;
const BUILD_TOOLS = ["make", "cc", "c++", "gcc", "g++", "python3", "pkg-config", "cmake", "cargo"];

/** Whether an earlier install had the same outcome. Notes this one for the next. */
export function hasRepeated(repo: Repository, outcome: unknown): boolean {
  const file = join(repo.store.folder, "packages-seen");
  const seen = linesOf(readTextIfPresent(file) ?? "").filter(Boolean);
  const mark = digest(JSON.stringify(outcome));
  if (seen.includes(mark)) return true;
  writeAtomically(file, [...seen, mark].slice(-REMEMBERED).join("\n"), { flush: false });
  return false;
}

/** Each place where a build looks for its tools. One that appears or changes may mend it. */
export function describeBuildTools({ environment }: Job): Record<string, string | null> {
  const folders = (environment.PATH ?? "").split(delimiter).filter((it) => it.startsWith("/"));
  const places = folders.flatMap((folder) => BUILD_TOOLS.map((name) => join(folder, name)));
  return Object.fromEntries(places.map((path) => [path, identityOf(path)]));
}
