import * as fs from "node:fs";
import { dirname, join, parse, relative } from "node:path";
import { exists, isInside, runProcess } from "../system";
import { ABSENT, COMMAND, renaming, stateOf, type Changes } from "./changes";
import type { Job } from "./conditions";
import { forEachPatiently, type Item } from "./copy";
import { unwrapped } from "./install-command";
import { isFile, textOf } from "./project";
import { foldersAbove } from "./workspace";

/** The lines in which pnpm's launcher of a package that was built differs from any other. */
const LAUNCHES =
  /^\s*(export NODE_PATH="[^"`(]*"|(exec )?("\$basedir\/node"|node)? *"\$basedir(\/[^"`$]+"|_abs"\/'[^']+') +"\$@"|exit \$\?)$/;

/**
 * Has pnpm or Yarn install the same again at `mirror`, where nobody else writes, offline and without
 * scripts, and compares. Null if that install cannot be made.
 */
export async function compareWithReference(
  job: Job,
  files: readonly Item[],
  mirror: string,
  signal?: AbortSignal,
): Promise<Changes | null> {
  const { top, project } = job;
  const mirrored = (path: string): string => join(mirror, relative(top, path));
  if (!(await installAt(mirror, job, signal))) return null;

  const changes: Changes = new Map();
  const unseen = new Set(files.map(({ path }) => path));
  const launcherLines = new Set<string>();
  const queue = project.outputs.filter((it) => exists(mirrored(it)));
  const moved = renaming(mirror, top);
  const compare = (path: string): void => {
    const reference = mirrored(path);
    const stat = fs.lstatSync(reference);
    if (stat.isDirectory()) {
      for (const name of fs.readdirSync(reference)) queue.push(`${path}/${name}`);
      return;
    }
    if (stat.isFile() && COMMAND.test(path))
      for (const line of textOf(reference).split("\n")) launcherLines.add(line);
    const isPresent = unseen.delete(path);
    if (isPresent && fs.lstatSync(path).ino === stat.ino) return;
    const expected = stateOf(reference, moved);
    if (!isPresent || stateOf(path) !== expected) changes.set(path, expected);
  };
  await forEachPatiently(queue, compare, signal);
  for (const path of unseen) changes.set(path, ABSENT);

  const isUsual = (line: string): boolean => launcherLines.has(line) || LAUNCHES.test(line);
  for (const { kind, path } of files.filter((it) => changes.has(it.path))) {
    const text = kind === "file" && COMMAND.test(path) ? textOf(path) : "";
    if (text.includes('"$@"') && text.split("\n").every(isUsual)) changes.delete(path);
  }
  return changes;
}

async function installAt(mirror: string, job: Job, signal?: AbortSignal): Promise<boolean> {
  const { top, install, project, environment } = job;
  for (const file of [...project.inputs, ...project.programs]) {
    if (!isInside(top, file) || !isFile(file)) continue;
    const copy = join(mirror, relative(top, file));
    fs.mkdirSync(dirname(copy), { recursive: true });
    fs.copyFileSync(file, copy);
  }
  // Pnpm would install in the workspace that it finds, which must not be somebody's checkout.
  const root = join(mirror, install.folder);
  const workspace = [root, ...foldersAbove(root, parse(root).root)].find((it) =>
    exists(join(it, "pnpm-workspace.yaml")),
  );
  if (install.tool === "pnpm" && workspace && !isInside(mirror, workspace)) return false;
  const { exitCode } = await runProcess({
    command: { shell: `${unwrapped(install.line)} --offline --ignore-scripts` },
    cwd: mirror,
    env: environment,
    signal,
    onOutput: () => undefined,
  });
  return exitCode === 0;
}
