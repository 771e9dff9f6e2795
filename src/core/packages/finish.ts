import { chmodSync, lstatSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ifPresent } from "../system";
import type { Job } from "./conditions";
import { pathPattern } from "./rewrite";
import type { Seal } from "./shelf";

/** A shell line to run for an install, with more variables. */
export interface Step {
  line: string;
  cwd?: string;
  env?: Record<string, string>;
}

/** The scripts that depend on the checkout, as the package manager would start them in this one. */
export function scriptSteps({ top, environment }: Job, seal: Seal, early: boolean): Step[] {
  const moved = (text: string): string => text.replace(pathPattern(seal.top), () => top);
  return seal.scripts
    .filter((script) => script.early === early)
    .map(({ command, cwd, env, path }) => ({
      line: command,
      cwd: moved(cwd),
      env: {
        ...Object.fromEntries(Object.entries(env).map(([name, value]) => [name, moved(value)])),
        PATH: [...path.map(moved), environment.PATH].join(delimiter),
      },
    }));
}

/** An install makes a workspace's commands executable where they are. */
export function markPrograms({ top }: Job, { programs }: Seal): void {
  for (const file of programs.map((it) => join(top, it))) {
    const stat = ifPresent(() => lstatSync(file));
    if (stat?.isFile() && !(stat.mode & 0o100))
      chmodSync(file, stat.mode | ((stat.mode & 0o444) >> 2));
  }
}
