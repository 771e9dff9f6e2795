import type { WorktreeManager } from "../core/manager";
import { cancelled, toWtaskError, WtaskError } from "../core/shared";
import { errorJson, EXIT_CODES, reportError } from "./errors";
import type { Session } from "./session";

interface Action<Result> {
  /** The JSON field that lists the results, if there are several names. */
  field: string;
  signal?: AbortSignal;
  act: (name: string) => Promise<Result>;
  describe: (result: Result) => string;
}

/** Acts on each worktree in turn, past any that fails. One name gives its bare result or error. */
export async function forEachNamed<Result>(
  session: Session,
  manager: WorktreeManager,
  names: readonly string[],
  { field, signal, act, describe }: Action<Result>,
): Promise<void> {
  const [only] = names;
  if (only !== undefined && names.length === 1) {
    const result = await act(only);
    session.print(result, () => describe(result));
    return;
  }
  // A mistyped name changes nothing, and no name comes to mean another worktree on the way.
  const named = new Map<string, string>();
  for (const given of names) {
    const { key, path, name } = await manager.worktrees.get(given);
    named.set(key ?? path, name);
  }
  const results: Result[] = [];
  const failures: { name: string; error: WtaskError }[] = [];
  for (const [id, name] of named) {
    try {
      if (signal?.aborted) throw cancelled();
      const result = await act(id);
      results.push(result);
      if (!session.json) session.print(null, () => describe(result));
    } catch (thrown) {
      failures.push({ name, error: toWtaskError(thrown) });
    }
  }
  const failed = failures.map(({ name, error }) => ({ name, error: errorJson(error) }));
  const report = { [field]: results, failed };
  const [first, ...more] = failures.map(({ name, error }) => naming(name, error));
  if (!first) {
    session.print(report, () => "");
    return;
  }
  session.fail(first, report);
  for (const error of more) reportError(error);
  const isAlike = results.length === 0 && more.every(({ kind }) => kind === first.kind);
  session.exitCode = isAlike ? EXIT_CODES[first.kind] : 1;
}

function naming(name: string, { kind, code, message, hint, details }: WtaskError): WtaskError {
  return new WtaskError(kind, code, `${name}: ${message}`, { hint, details });
}
