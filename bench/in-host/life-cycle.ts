import { WorktreeManager } from "../../src/core/manager";
import { dirname, join } from "node:path";
import { git } from "../../test/support/sandbox";
import { addGitWorktree, timeRemoval } from "../fixture";
import { inTurns, settle, time, type Figures } from "../measure";
import { activateOurs, builtInRepository, openFolder } from "./extensions";

export async function measure(runs: number): Promise<Figures<string>> {
  const main = openFolder();
  await activateOurs();
  // The same core as the extension's, in the same process.
  const manager = await WorktreeManager.open(main);
  const builtIn = await builtInRepository();
  const round = async (
    who: string,
    create: () => string | Promise<string>,
    remove: (path: string) => unknown,
  ): Promise<Figures<string>> => {
    // No refill may be running while anything is timed.
    await manager.spare.prepare();
    await settle();
    let path = "";
    const creation = await time(async () => (path = await create()));
    await manager.spare.prepare();
    return { [`${who}Create`]: creation, [`${who}Remove`]: await timeRemoval(path, remove) };
  };

  return inTurns(runs, [
    (run) =>
      round(
        "our",
        async () => (await manager.worktrees.create({ name: `ours-${run}` })).path,
        (path) => manager.removal.remove(path, {}),
      ),
    (run) =>
      round(
        "git",
        () => addGitWorktree(main, `git-${run}`),
        (path) => git(main, "worktree", "remove", path),
      ),
    (run) => {
      const branch = `code-${run}`;
      return round(
        "builtIn",
        () =>
          builtIn.createWorktree({ path: join(dirname(main), branch), commitish: "main", branch }),
        (path) => builtIn.deleteWorktree(path),
      );
    },
  ]);
}
