const BLOCK = 512;

/** The plain files of a packed package, by their path in it. */
export function filesOfArchive(archive: Buffer): Map<string, Buffer> {
  // An import would cost every command the time to load it.
  const { gunzipSync } = process.getBuiltinModule("node:zlib");
  const tar = archive[0] === 0x1f && archive[1] === 0x8b ? gunzipSync(archive) : archive;
  const files = new Map<string, Buffer>();
  const textOf = (bytes: Buffer): string => bytes.toString().split("\0", 1)[0] ?? "";
  let longName: string | undefined;
  for (let at = 0; at + BLOCK <= tar.length;) {
    const field = (from: number, to: number): string => textOf(tar.subarray(at + from, at + to));
    const [kind, size] = [field(156, 157), Math.max(parseInt(field(124, 136), 8) || 0, 0)];
    const content = tar.subarray(at + BLOCK, at + BLOCK + size);
    const prefix = field(257, 263) === "ustar" ? field(345, 500) : "";
    const name = longName ?? (prefix ? `${prefix}/${field(0, 100)}` : field(0, 100));
    if (kind === "x") longName = /^\d+ path=(.*)$/m.exec(content.toString())?.[1];
    else longName = kind === "L" ? textOf(content) : undefined;
    if (["", "0", "7"].includes(kind) && /\/.*[^/]$/.test(name))
      files.set(name.slice(name.indexOf("/") + 1), content);
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
  return files;
}
