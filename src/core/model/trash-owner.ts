import { join } from "node:path";
import * as z from "zod/mini";
import { parseStored } from "../shared";
import { exists, readTextIfPresent } from "../system";

const IN_ENTRY = /^((.*)[/\\](\.?)wtask[/\\]trash[/\\][0-9a-f]+)[/\\]files(?:[/\\]|$)/;
const ownerSchema = z.object({ repository: z.string(), repository_mark: z.optional(z.string()) });

/** The git folder of the clone whose trash this folder is in, or null. */
export function ownerOfTrashed(folder: string): string | null {
  const [, entry, around, inRoot] = IN_ENTRY.exec(folder) ?? [];
  const named = entry && readOwner(entry)?.repository;
  const owner = named && (inRoot ? named : around);
  return owner && exists(owner) ? owner : null;
}

/** The git folder that an entry names as its owner. */
export function readOwner(entry: string): z.infer<typeof ownerSchema> | null {
  return parseStored(ownerSchema, readTextIfPresent(join(entry, "entry.json")));
}
