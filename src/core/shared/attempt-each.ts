import { failed, hasErrorCode, toWtaskError } from "./errors";
import { t } from "./text";

/**
 * Acts on each item in turn. A failure does not stop the others; a cancel does. Unless all were
 * done, it throws an error that says which were and which were not.
 */
export async function attemptEach<Item, Result>(
  items: readonly Item[],
  nameOf: (item: Item) => string,
  act: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const [done, left, causes]: [string[], string[], string[]] = [[], [], []];
  for (const [index, item] of items.entries()) {
    try {
      results.push(await act(item));
      done.push(nameOf(item));
    } catch (error) {
      const isCancel = hasErrorCode(error, "cancelled");
      if (items.length === 1 || (isCancel && index === 0)) throw error;
      left.push(...(isCancel ? items.slice(index) : [item]).map(nameOf));
      causes.push(toWtaskError(error).message);
      if (isCancel) break;
    }
  }
  if (left.length === 0) return results;
  const outcome =
    done.length === 0
      ? t("Not done: {0}.", left.join(", "))
      : t("Done: {0}. Not done: {1}.", done.join(", "), left.join(", "));
  throw failed("partly_done", [outcome, ...new Set(causes)].join(" "), { details: { done, left } });
}
