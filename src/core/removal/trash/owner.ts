import { join } from "node:path";
import * as z from "zod/mini";
import { exists, readTextIfPresent } from "../../shared/files";
import { parseStored } from "../../shared/json";

const IN_ENTRY = /^(.*[/\\]\.wtask[/\\]trash[/\\][0-9a-f]+)[/\\]files(?:[/\\]|$)/;

/** The git folder of the clone whose trash this folder is in, or null. */
export function ownerOfTrashed(folder: string): string | null {
  const entry = IN_ENTRY.exec(folder)?.[1];
  const text = entry ? readTextIfPresent(join(entry, "entry.json")) : null;
  const owner = parseStored(z.object({ repository: z.string() }), text)?.repository;
  return owner && exists(owner) ? owner : null;
}
