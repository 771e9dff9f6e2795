import { homedir } from "node:os";
import type { Git } from "./runner";

/** The settings whose keys match, each with its last value. Git lowers the case of sections and names. */
export async function readGitConfig(git: Git, keyPattern: string): Promise<Map<string, string>> {
  const entries = await git.fields(["config", "-z", "--get-regexp", keyPattern], {
    expect: [0, 1],
  });
  return new Map(
    entries.map((entry) => {
      const end = entry.indexOf("\n");
      return end < 0 ? [entry, "true"] : [entry.slice(0, end), entry.slice(end + 1)];
    }),
  );
}

/** The keys of the settings that name a program for merging files. */
export async function mergeDrivers(git: Git): Promise<string[]> {
  return [...(await readGitConfig(git, "^merge\\..*\\.driver$")).keys()];
}

export function isTrue(value: string | undefined): boolean {
  return /^(true|yes|on|[1-9]\d*)$/i.test(value ?? "");
}

/** A setting that names a path, with `~/` expanded as git does. */
export function pathSetting(
  settings: ReadonlyMap<string, string>,
  key: string,
): string | undefined {
  return settings.get(key)?.replace(/^~(?=\/)/, () => homedir());
}
