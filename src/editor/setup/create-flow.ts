import type { CreateRequest, Readied, Starter, Worktree } from "../../core/manager";
import { cancelled, refused, t, toWtaskError } from "../../core/shared";
import type { Editor } from "../editor";
import type { Project } from "../model/project";
import { ask, withProgress } from "../ui/messages";
import { askText } from "../ui/prompts";
import { saveFirst } from "../ui/save-first";
import { enterWorktree } from "../windows";
import { askApproval } from "./approval";
import { askFirstQuestion } from "./first-question";
import { includeGlobsOf, showSetupProgress } from "./setup-flow";

/** The one way that the editor makes a worktree. Setup is under way when it returns, not finished. */
export async function createWorktree(
  editor: Editor,
  project: Project,
  request: CreateRequest,
  { open, starter }: { open: boolean; starter?: Starter },
): Promise<Worktree> {
  const includeGlobs = includeGlobsOf(project);
  // A pull request gets nothing until it is trusted, and is asked about then.
  if (request.pr === undefined) {
    await askFirstQuestion(project, includeGlobs.length > 0);
    await askApproval(project, t("Create Without Them"));
  }
  if (request.withChanges && project.current) await saveFirst([project.current]);
  // Every row names its base, and here the user can be asked about a remote's branch all the same.
  const { worktree, started, error } = await createOrOffer(editor, project, {
    ...request,
    includeGlobs,
    ignoreRemoteBranch: false,
  });

  if (error) throw error;
  if (started && !open) showSetupProgress(editor, project, worktree);
  if (open) await enterWorktree(editor, project, worktree, undefined, starter);
  return worktree;
}

async function createOrOffer(
  editor: Editor,
  project: Project,
  request: CreateRequest,
): Promise<Readied> {
  let readied: Readied;
  try {
    readied = await withProgress(t("Creating the worktree"), (controls) =>
      project.manager.workflows.createAndSetUp(request, { setup: "background" }, controls),
    );
  } catch (error) {
    return createOrOffer(editor, project, await offerInstead(editor, project, request, error));
  }
  const created = readied.worktree;
  // A task's own worktree is what was wanted, whoever made it.
  if (!created.existed || request.taskId !== undefined) return readied;
  const question = t('A worktree "{0}" already exists: {1}', created.name, created.path);
  return createOrOffer(
    editor,
    project,
    await offerExisting(editor, project, request, question, created),
  );
}

/** The request to try after this error. Throws it again if there is none. */
async function offerInstead(
  editor: Editor,
  project: Project,
  request: CreateRequest,
  error: unknown,
): Promise<CreateRequest> {
  const { code, message, details } = toWtaskError(error);
  if (code === "branch_exists" || code === "remote_branch_exists") {
    const [branch, name] = [String(details.branch), String(details.name)];
    return offerBranch(project, request, { branch, name, remote: code !== "branch_exists" });
  }
  if (code === "branch_in_use" || code === "name_taken")
    return offerExisting(editor, project, request, message, { path: String(details.path) });
  if (typeof details.last_fetched !== "string" || !request.fetch) throw error;
  const question = t("{0} could not be fetched.", details.last_fetched);
  if (!(await ask(question, message, t("Use the Last Fetched")))) throw cancelled();
  return { ...request, fetch: false };
}

/** Opens the worktree that is in the way, which ends the command, or gives the request a new name. */
async function offerExisting(
  editor: Editor,
  project: Project,
  request: CreateRequest,
  question: string,
  existing: Pick<Worktree, "path">,
): Promise<CreateRequest> {
  const [open, rename] = [t("Open It"), t("Choose Another Name")];
  // A branch is checked out only once, under whatever name.
  const isHere = project.rowAt(existing.path)?.current ?? false;
  const buttons = [...(isHere ? [] : [open]), ...(request.branch === undefined ? [rename] : [])];
  const detail = isHere
    ? t("It is open in this window. Nothing was created.")
    : t("Nothing was created.");
  if (buttons.length === 0) throw refused("branch_in_use", `${question}\n${detail}`);
  const answer = await ask(question, detail, ...buttons);
  if (answer === rename) return { ...request, name: await askName(project, request.name) };
  if (answer === open) await enterWorktree(editor, project, existing);
  throw cancelled();
}

/** The request to try instead, when the branch is already there. */
async function offerBranch(
  project: Project,
  request: CreateRequest,
  { branch, name, remote }: { branch: string; name: string; remote: boolean },
): Promise<CreateRequest> {
  const [resume, anew] = [t("Continue on It"), t("Start a New Branch")];
  const question = remote
    ? t('The remote already has a branch "{0}".', branch)
    : t('The branch "{0}" is left from earlier work.', branch);
  const detail = request.withChanges
    ? t("Continuing keeps its commits, and copies none of your uncommitted changes.")
    : t("Continuing keeps its commits. A new branch leaves it as it is.");
  const answer = await ask(question, detail, resume, anew);
  if (!answer) throw cancelled();
  if (answer === resume) {
    const { taskId, newTask, ephemeral, sparse, includeGlobs } = request;
    return { name, branch, taskId, newTask, ephemeral, sparse, includeGlobs };
  }
  if (remote) return { ...request, ignoreRemoteBranch: true };
  return { ...request, name: await askName(project, `${name}-2`) };
}

export async function askName(project: Project, value?: string): Promise<string> {
  const name = await askText({
    prompt: t("Name the worktree and its branch"),
    placeHolder: "fix-login",
    value,
    validateInput: (text) => project.manager.upkeep.nameProblem(text.trim()),
  });
  return name.trim();
}
