import type * as z from "zod/mini";

/** Reads JSON that we wrote. Null if there is none, or it is damaged or of another shape. */
export function parseStored<T>(schema: z.ZodMiniType<T>, text: string | null): T | null {
  if (text === null) return null;
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return null;
  }
}
