import { shortRefName } from "../git";
import type { Repository } from "../repository";

export interface StartRef {
  /** The full name, which is never ambiguous. */
  ref: string;
  name: string;
  kind: "branch" | "remote" | "tag";
  subject: string;
}

/** The branches and tags to choose a start point from, the most recent first. */
export async function startRefs(repo: Repository): Promise<StartRef[]> {
  const format = "--format=%(refname) %(symref) %(contents:subject)";
  const lines = await repo.git.lines([
    "for-each-ref",
    "--sort=-creatordate",
    format,
    "refs/heads",
    "refs/remotes",
    "refs/tags",
  ]);
  return lines.flatMap((line) => {
    const [ref = "", pointsAt, ...words] = line.split(" ");
    const kind = ref.startsWith("refs/heads/")
      ? "branch"
      : ref.startsWith("refs/tags/")
        ? "tag"
        : "remote";
    return pointsAt ? [] : [{ ref, name: shortRefName(ref), kind, subject: words.join(" ") }];
  });
}
