/** A folder as people write it (`./web/`, `apps\web`), in git's form. */
export function normalizeFolder(folder: string): string {
  return folder
    .split(/[/\\]/)
    .filter((part) => part !== "" && part !== ".")
    .join("/");
}

/** Relative, below the top of a checkout, and not in a git folder, on any platform. */
export function isPlainFolder(folder: string): boolean {
  if (/^[/\\]|^[a-z]:|\p{Cc}/iu.test(folder)) return false;
  return normalizeFolder(folder)
    .split("/")
    .every((part) => !/^(\.git|git~1)?[. ]*$/i.test(part));
}

/** A folder beside a checkout, as `../lib`. Hidden names there are ours, or the user's home's. */
export function isNeighbour(path: string): boolean {
  const name = /^\.\.\/([^./][^/]*)$/.exec(normalizeFolder(path))?.[1];
  return name !== undefined && !/^[/\\]/.test(path) && isPlainFolder(name);
}
