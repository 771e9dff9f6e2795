import type { CreateRequest } from "../../core/manager";
import { t } from "../../core/shared/text";
import type { Project } from "../model/project";
import { askText } from "../ui/choose";

export interface StartChoice {
  /** Completes "from …". */
  from: string;
  note?: string;
  request: CreateRequest;
}

/** The bases that Enter Worktree offers, the usual one first. */
export async function startChoices(project: Project): Promise<StartChoice[]> {
  const { current } = project;
  const branch = current?.worktree.branch;
  const note = current?.files?.length ? t("uncommitted changes stay here") : undefined;
  const here = { from: branch ?? "HEAD", note, request: {} };
  const usual = await project.manager.worktrees.defaultBranch();
  return usual && usual !== branch ? [{ from: usual, request: { from: usual } }, here] : [here];
}

/** Every other way to start. */
export async function pickStartPoint(project: Project): Promise<CreateRequest> {
  return { from: await askText({ prompt: t("A branch, tag or commit of {0}", project.name) }) };
}
