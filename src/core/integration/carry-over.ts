import * as fs from "node:fs";
import { join } from "node:path";
import type { Git, TreeChange } from "../git";
import { hasErrorCode } from "../shared";
import { writeOut, type Place, type Stage } from "./working-files";

// A file on disk holds more than git records of it: permissions, line ends, a byte order, and
// whatever a clean filter strips. A file that git writes anew has none of these.

/** One version of a file: as git would check it out, and as it stores it. */
interface Version {
  written: Buffer;
  stored: () => Promise<Buffer>;
}

type Form = (version: Version) => Buffer | Promise<Buffer>;

/**
 * Gives each incoming file all that git does not record of the file that it replaces.
 * Takes changes with renames. Returns the files of which something would be lost.
 */
export async function carryOver(
  changes: readonly TreeChange[],
  place: Place,
  stage: Stage,
): Promise<string[]> {
  const { scratch, top } = place;
  const git = scratch.inCheckout(top);
  const replaced = changes
    .filter(({ before }) => isRegular(before.mode))
    .map((change) => ({ ...change, from: change.renamedFrom ?? change.path }));
  const recorded = join(stage.folder, "recorded");
  await writeOut(
    replaced.map(({ before, from }) => ({ ...before, path: from })),
    place,
    recorded,
  );
  const version = (file: string, id: string): Version => ({
    written: fs.readFileSync(file),
    stored: async () => (await git.run(["cat-file", "blob", id])).stdout,
  });

  const losses: string[] = [];
  for (const { from, path, before, after } of replaced) {
    const mine = fs.readFileSync(join(top, from));
    const base = version(join(recorded, from), before.id);
    if (!isRegular(after.mode)) {
      const isAllRecorded = (await formOf(mine, base)) ?? withLf(mine).equals(withLf(base.written));
      if (!isAllRecorded) losses.push(from);
      continue;
    }
    const incoming = join(stage.incoming, path);
    if (!mine.equals(base.written)) {
      const theirs = version(incoming, after.id);
      const merged =
        before.id === after.id ? mine : await merge(git, { mine, base, theirs }, stage.folder);
      const hash = [...scratch.settings(), "hash-object", "--stdin", `--path=${path}`];
      // To git, the result must still be exactly the merged file.
      if (merged && (await git.text(hash, { input: merged })) === after.id) {
        fs.writeFileSync(incoming, merged);
      } else {
        losses.push(from);
      }
    }
    copyAccess(fs.statSync(join(top, from)), incoming, before.mode, after.mode);
  }
  return losses;
}

function isRegular(mode: string): boolean {
  return mode.startsWith("100");
}

const LF: Form = ({ written }) => withLf(written);
const CRLF: Form = ({ written }) => withLineEnds(written, "\r\n");
const OTHER_BYTE_ORDER: Form = ({ written }) =>
  written.length % 2 === 0 ? Buffer.from(written).swap16() : written;
const FORMS: Form[] = [({ written }) => written, LF, CRLF, OTHER_BYTE_ORDER, (it) => it.stored()];

/** The way of writing the version that gives exactly this file, if there is one. */
async function formOf(file: Buffer, version: Version): Promise<Form | null> {
  for (const form of FORMS) if (file.equals(await form(version))) return form;
  return null;
}

/** Null if the change touches what only `mine` has. */
async function merge(
  git: Git,
  { mine, base, theirs }: { mine: Buffer; base: Version; theirs: Version },
  folder: string,
): Promise<Buffer | null> {
  const exact = await formOf(mine, base);
  if (exact) return exact(theirs);

  const ends = mine.toString("latin1").match(/\r?\n/g) ?? [];
  const form = ends.filter((end) => end === "\r\n").length * 2 > ends.length ? CRLF : LF;
  const sides = { mine, base: await form(base), theirs: await form(theirs) };
  const files = Object.entries(sides).map(([name, content]) => {
    fs.writeFileSync(join(folder, name), content);
    return join(folder, name);
  });
  // The exit code counts the conflicts, and is 255 for a file that is not text.
  const expect = Array.from({ length: 256 }, (_, code) => code);
  const { exitCode, stdout } = await git.run(["merge-file", "--stdout", ...files], { expect });
  return exitCode === 0 ? stdout : null;
}

function withLf(content: Buffer): Buffer {
  return withLineEnds(content, "\n");
}

function withLineEnds(content: Buffer, end: string): Buffer {
  return Buffer.from(content.toString("latin1").replace(/\r?\n/g, end), "latin1");
}

/** If the change makes it executable, then for those who may read it. */
function copyAccess(
  { mode, uid, gid }: fs.Stats,
  file: string,
  before: string,
  after: string,
): void {
  try {
    fs.chownSync(file, process.getuid?.() === 0 ? uid : -1, gid);
  } catch (error) {
    // Only a member of a group can give a file to it, and some disks have no owners.
    if (!hasErrorCode(error, "EPERM", "EINVAL", "ENOTSUP")) throw error;
  }
  const changed = after === "100755" ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
  const wanted = (before === after ? mode : changed) & 0o7777;
  if ((fs.statSync(file).mode & 0o7777) !== wanted) fs.chmodSync(file, wanted);
}
