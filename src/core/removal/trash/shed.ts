import * as fs from "node:fs";
import type { Readable } from "node:stream";
import * as z from "zod/mini";
import type { Repository } from "../../repository";
import { failed, t } from "../../shared";
import {
  bytesOf,
  exists,
  parentOf,
  readTextIfPresent,
  statOf,
  toRaw,
  toText,
  writeAtomically,
  type RawPath,
} from "../../system";
import type { Entry } from "./entry";

const shedListSchema = z.object({
  /** Tracked files that are blobs of the pinned commit. Their paths are raw. */
  files: z.array(
    z.object({ path: z.string(), blob: z.string(), mode: z.number(), mtime_ms: z.number() }),
  ),
  /** The folders that lost packages or caches, and the changed or unexplained files left in them. */
  folders: z.array(z.string()),
  kept: z._default(z.array(z.string()), []),
});

export type ShedList = z.infer<typeof shedListSchema>;
export type ShedFile = ShedList["files"][number];

/** Written before anything is deleted, and only ever added to. */
export function recordShed(entry: Entry, added: ShedList): void {
  const earlier = readShedList(entry);
  const files = new Map([...earlier.files, ...added.files].map((file) => [file.path, file]));
  const folders = new Set([...earlier.folders, ...added.folders]);
  const kept = new Set([...earlier.kept, ...added.kept]);
  const list: ShedList = { files: [...files.values()], folders: [...folders], kept: [...kept] };
  writeAtomically(entry.shedList, JSON.stringify(list));
}

/** Writes the shed files into the entry again, with no filter. Returns those that git has lost. */
export async function refill(repo: Repository, entry: Entry): Promise<RawPath[]> {
  const { files } = readShedList(entry);
  const top = toRaw(entry.files);
  const absent = exists(entry.files) ? files.filter(({ path }) => !statOf(`${top}/${path}`)) : [];
  if (absent.length === 0) return [];
  await repo.git.run(["--no-replace-objects", "cat-file", "--batch", "--buffer"], {
    input: absent.map(({ blob }) => `${blob}\n`).join(""),
    consume: (output) => writeBlobs(entry, absent, output),
    timeoutMs: null,
  });
  return absent.map(({ path }) => path).filter((path) => !statOf(`${top}/${path}`));
}

export function readShedList(entry: Entry): ShedList {
  const text = readTextIfPresent(entry.shedList);
  return shedListSchema.parse(text === null ? { files: [], folders: [] } : JSON.parse(text));
}

/** `cat-file --batch` prints, for each blob, a line with its size, its bytes and a line break. */
async function writeBlobs(entry: Entry, files: ShedFile[], output: Readable): Promise<void> {
  const chunks = output[Symbol.asyncIterator]() as AsyncIterator<Buffer, undefined>;
  const draft = `${entry.files}.blob`;
  let pending: Buffer = Buffer.alloc(0);
  for (const file of files) {
    const lost = (): Error =>
      failed("object_missing", t("Git no longer has the content of {0}.", toText(file.path)));
    const readMore = async (): Promise<void> => {
      const { value } = await chunks.next();
      if (!value) throw lost();
      pending = pending.length > 0 ? Buffer.concat([pending, value]) : value;
    };

    while (!pending.includes("\n")) await readMore();
    const headerEnd = pending.indexOf("\n");
    const size = / blob (\d+)$/.exec(pending.toString("latin1", 0, headerEnd))?.[1];
    pending = pending.subarray(headerEnd + 1);
    if (size === undefined) continue;

    fs.rmSync(draft, { force: true });
    const descriptor = fs.openSync(draft, "wx", 0o600);
    try {
      for (let left = Number(size); left > 0 || pending.length === 0;) {
        if (pending.length === 0) await readMore();
        const part = pending.subarray(0, left);
        fs.writeFileSync(descriptor, part);
        left -= part.length;
        pending = pending.subarray(part.length);
      }
      pending = pending.subarray(1);
      fs.fchmodSync(descriptor, file.mode);
      fs.futimesSync(descriptor, file.mtime_ms / 1000, file.mtime_ms / 1000);
    } finally {
      fs.closeSync(descriptor);
    }
    const path = `${toRaw(entry.files)}/${file.path}`;
    fs.mkdirSync(bytesOf(parentOf(path)), { recursive: true });
    fs.renameSync(draft, bytesOf(path));
  }
  await chunks.next();
}
