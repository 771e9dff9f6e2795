import * as z from "zod/mini";

/** A field that is null until it is set, and may be absent from the file. */
export function unset<T extends z.ZodMiniType>(schema: T): z.ZodMiniDefault<z.ZodMiniNullable<T>> {
  return z._default(z.nullable(schema), null);
}
