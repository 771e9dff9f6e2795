import type { Git } from "./runner";

/** One side of a change. An absent file has the mode 000000. */
export interface TreeEntry {
  mode: string;
  id: string;
}

export interface TreeChange {
  status: "added" | "deleted" | "modified" | "renamed";
  path: string;
  renamedFrom: string | null;
  before: TreeEntry;
  after: TreeEntry;
}

export const SUBMODULE_MODE = "160000";

const STATUSES: Record<string, TreeChange["status"]> = { A: "added", D: "deleted", R: "renamed" };

/** What differs between two commits or trees. Without `renames`, a rename is two changes. */
export async function diffChanges(
  git: Git,
  from: string,
  to: string,
  { renames = false } = {},
): Promise<TreeChange[]> {
  if (from === to) return [];
  const detection = renames ? "--find-renames" : "--no-renames";
  const options = ["-r", "-z", "--raw", "--ignore-submodules=none", detection];
  const fields = await git.fields(["diff-tree", ...options, from, to, "--"]);
  const changes: TreeChange[] = [];
  for (let index = 0; index < fields.length; index++) {
    const columns = (fields[index] ?? "").slice(1).split(" ");
    const [oldMode = "", newMode = "", oldId = "", newId = "", letter = ""] = columns;
    const status = STATUSES[letter.charAt(0)] ?? "modified";
    changes.push({
      status,
      renamedFrom: status === "renamed" ? (fields[++index] ?? null) : null,
      path: fields[++index] ?? "",
      before: { mode: oldMode, id: oldId },
      after: { mode: newMode, id: newId },
    });
  }
  return changes;
}
