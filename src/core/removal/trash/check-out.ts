import type { Git } from "../../git";
import { nulTerminated, rawFields, type RawPath } from "../../system";

/** Writes from the index the files that are absent, or only those of them. Overwrites nothing. */
export async function checkOutAbsent(git: Git, only?: readonly RawPath[]): Promise<void> {
  const wanted = only && new Set(only);
  const { stdout } = await git.run(["ls-files", "--deleted", "--stage", "-z"]);
  const paths = rawFields(stdout)
    .flatMap((line) => /^\d+ \w+ 0\t(.*)$/s.exec(line)?.[1] ?? [])
    .filter((path) => wanted?.has(path) ?? true);
  await git.run(["checkout-index", "--index", "-z", "--stdin"], {
    input: nulTerminated(paths),
    timeoutMs: null,
  });
}
