import { listRefs, type Ref } from "./refs";
import type { Git } from "./runner";

// A pin keeps a commit from garbage collection. Like `refs/stash` it lies directly under `refs/`,
// where `git push` passes over it even with `--mirror` (`one_local_ref` in git's remote.c).

const KINDS = ["trash", "deleted-branches"] as const;
export type PinKind = (typeof KINDS)[number];

export function pinOf(kind: PinKind, id: string): string {
  return `refs/wtask-${kind}-${id}`;
}

/** The name that version 0.2.0 gave a pin, which a push does publish. */
export function exposedName(pin: string): string {
  return pin.replace(new RegExp(`^refs/wtask-(${KINDS.join("|")})-`), "refs/wtask/$1/");
}

/** A rewrite of all history moves a pin too, so this need not be the commit that was pinned. */
export async function readPin(git: Git, pin: string): Promise<string | null> {
  return (await listRefs(git, pin, exposedName(pin)))[0]?.commit ?? null;
}

export async function deletePin(git: Git, pin: string): Promise<void> {
  await git.run(["update-ref", "--stdin"], {
    input: `delete ${pin}\ndelete ${exposedName(pin)}\n`,
  });
}

export async function listPins(git: Git, kind: PinKind): Promise<(Ref & { id: string })[]> {
  const pattern = pinOf(kind, "*");
  const refs = await listRefs(git, pattern, exposedName(pattern));
  return refs.map((ref) => ({ ...ref, id: ref.name.slice(pattern.length - 1) }));
}

export function listExposedPins(git: Git): Promise<Ref[]> {
  return listRefs(git, ...KINDS.map((kind) => exposedName(pinOf(kind, "*"))));
}

export async function hideExposedPins(git: Git): Promise<void> {
  const exposed = await listExposedPins(git);
  if (exposed.length === 0) return;
  const hidden = (name: string): string => name.replace(/^refs\/wtask\/(.*?)\//, "refs/wtask-$1-");
  // In two steps, as a transaction that is killed can be left half done.
  for (const input of [
    exposed.map(({ name, commit }) => `update ${hidden(name)} ${commit}\n`),
    exposed.map(({ name }) => `delete ${name}\n`),
  ]) {
    await git.run(["update-ref", "--stdin"], { input: input.join("") });
  }
}

/** Whether some of the commit's history is held by no ref that will last. */
export async function isOnlyPinned(git: Git, commit: string): Promise<boolean> {
  return (
    (await git.text([
      "rev-list",
      "--max-count=1",
      "--ignore-missing",
      commit,
      "--not",
      ...LASTING_REFS,
    ])) !== ""
  );
}

/** For `rev-list`. Our pins expire, and a stash is soon dropped: neither keeps a commit safe. */
export const LASTING_REFS = ["--exclude=refs/wtask[-/]*", "--exclude=refs/stash", "--glob=refs/*"];
