/** The path that an anchored, escaped gitignore pattern stands for. */
export function fileOfPattern(pattern: string): string {
  return pattern.slice(1).replace(/\\(.)/g, "$1");
}
