import { dirname, join } from "node:path";
import { git } from "../../test/support/sandbox";
import { addGitWorktree, timeCreation, timeRemoval } from "../fixture";
import { sideBySide, type Figures } from "../measure";
import { activateOurs, builtInRepository, openFolder } from "./extensions";

export async function measure(runs: number): Promise<Figures<string>> {
  const main = openFolder();
  const [{ manager }] = (await activateOurs()).repositories();
  const builtIn = await builtInRepository();
  const refill = (): Promise<unknown> => manager.spare.prepare();
  const create = async (name: string): Promise<string> =>
    (await manager.worktrees.create({ name })).path;
  const builtInCreate = (branch: string): Promise<string> =>
    builtIn.createWorktree({ path: join(dirname(main), branch), commitish: "main", branch });

  await refill();
  return sideBySide(runs, {
    create: (run) => timeCreation(main, () => create(`new-${run}`), refill),
    gitAdd: (run) => timeCreation(main, () => addGitWorktree(main, `git-new-${run}`)),
    builtInCreate: (run) => timeCreation(main, () => builtInCreate(`code-new-${run}`)),
    async remove(run) {
      const path = await create(`old-${run}`);
      await refill();
      return timeRemoval(path, () => manager.removal.remove(`old-${run}`, {}));
    },
    gitRemove: (run) =>
      timeRemoval(addGitWorktree(main, `git-old-${run}`), (path) =>
        git(main, "worktree", "remove", path),
      ),
    builtInRemove: async (run) =>
      timeRemoval(await builtInCreate(`code-old-${run}`), (path) => builtIn.deleteWorktree(path)),
  });
}
