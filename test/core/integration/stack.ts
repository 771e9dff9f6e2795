import { commit, git, write } from "../../support/sandbox";
import { lines, makeScenario } from "./scenario";

/** `upper` stands on `lower`. Each has changed a line of a.txt, and added a file. */
export async function makeStack() {
  const scenario = await makeScenario();
  const { manager, integration, committed } = scenario;
  const on = async (name: string, parent: string, files?: Record<string, string>) => {
    const { path } = await manager.worktrees.create({ name, from: `wt/${parent}` });
    if (files) commit(path, files, name);
    return path;
  };
  const amend = (path: string, files: Record<string, string>) => {
    write(path, files);
    git(path, "commit", "--all", "--amend", "--no-edit");
  };
  const ownFiles = async (name = "upper") =>
    (await integration.changedFiles(name)).files.map(({ path }) => path);
  const lower = await committed("lower", {
    "a.txt": lines({ 2: "lower" }),
    "lower.txt": "lower\n",
  });
  const upper = await on("upper", "lower", {
    "a.txt": lines({ 2: "lower", 10: "upper" }),
    "upper.txt": "upper\n",
  });
  return { ...scenario, lower, upper, on, amend, ownFiles };
}
