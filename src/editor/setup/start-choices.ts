import type { CreateRequest } from "../../core/manager";
import { t } from "../../core/shared";
import type { Project } from "../model/project";

export interface StartChoice {
  /** Completes "from …". */
  from: string;
  note?: string;
  request: CreateRequest;
}

/** The bases that Enter Worktree offers, the usual one first. */
export async function startChoices(project: Project): Promise<StartChoice[]> {
  const here = startHere(project);
  const usual = await project.manager.worktrees.defaultBranch();
  const base = configuredBase(project);
  if (base === "fresh")
    return [
      { from: usual ?? "HEAD", note: t("the remote's, as last fetched"), request: { fresh: true } },
      here,
    ];
  const first = base === "head" ? usual : base;
  return first && first !== here.from ? [{ from: first, request: { from: first } }, here] : [here];
}

export function startHere({ current }: Project): StartChoice {
  const note = current?.files?.length ? t("uncommitted changes stay here") : undefined;
  return { from: current?.worktree.branch ?? "HEAD", note, request: { from: "HEAD" } };
}

/** A fault in the configuration is reported by the creation, and must not keep anyone from switching. */
function configuredBase({ manager }: Project): string {
  try {
    return manager.setup.readConfig().base;
  } catch {
    return "head";
  }
}
