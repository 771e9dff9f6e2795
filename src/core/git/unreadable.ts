/** `git status` passes over a folder that it may not open, and only warns. Each ends in a slash. */
export function unreadableFolders(stderr: string): string[] {
  const warnings = stderr.matchAll(/^warning: could not open directory '([^]*?)\/?': (.*)$/gm);
  return [...warnings]
    .filter(([, , cause = ""]) => !/^(No such file|Not a directory)/.test(cause))
    .map(([, path = ""]) => `${path}/`);
}
