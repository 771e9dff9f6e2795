import * as fs from "node:fs";
import { join } from "node:path";
import type { WorktreeManager } from "../../../src/core/manager";
import { git } from "../../support/sandbox";

/** Everything about a checkout that git or a program could tell apart, except times. */
export function snapshot(top: string) {
  const files = fs
    .readdirSync(top, { recursive: true, encoding: "utf8" })
    .filter((name) => !/^\.git($|[/\\])/.test(name))
    .sort()
    .map((name) => {
      const path = join(top, name);
      const stats = fs.lstatSync(path);
      const link = stats.isSymbolicLink() ? fs.readlinkSync(path) : null;
      return [name, stats.mode, stats.isFile() ? fs.readFileSync(path, "latin1") : link];
    });
  const index = git(top, "ls-files", "--stage", "-v");
  return { files, index, head: git(top, "rev-parse", "HEAD") };
}

/** Prepares a spare. The function that it returns tells whether a worktree was made of it. */
export async function prepareSpare(manager: WorktreeManager) {
  const { path } = await manager.spare.prepare();
  const files = join(path, "files");
  const { ino } = fs.statSync(files, { bigint: true });
  return { files, became: (top: string) => fs.statSync(top, { bigint: true }).ino === ino };
}

export function manyFiles(count = 1500) {
  return Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`src/part-${n % 10}/file-${n}.txt`, `${n}\n`]),
  );
}
