import { isDeepStrictEqual } from "node:util";
import type { Editor } from "../editor";
import type { Project } from "../model/project";

const NONE: readonly number[] = [];

/** Which tasks' work their target no longer has. It is read in the background, as commits move. */
export class TakenBack {
  private readonly known = new WeakMap<Project, readonly number[]>();
  private readonly asked = new WeakMap<Project, string>();
  private reading = Promise.resolve();

  constructor(private readonly editor: Editor) {}

  /** The same array for as long as the answer is the same. */
  of(project: Project): readonly number[] {
    return this.known.get(project) ?? NONE;
  }

  update(project: Project): void {
    const landed = project.tasks.flatMap(({ integration }) => integration?.commit ?? []);
    const places = project.rows.map(({ worktree, divergence }) => [worktree.head, divergence]);
    const question = JSON.stringify([landed, places]);
    if (landed.length === 0 || this.asked.get(project) === question) return;
    this.asked.set(project, question);
    const read = async (): Promise<void> => {
      if (this.asked.get(project) !== question) return;
      const ids = await project.manager.integration.tasksTakenBack();
      if (isDeepStrictEqual(ids, this.of(project))) return;
      this.known.set(project, ids);
      project.redraw();
    };
    this.reading = this.reading.then(read, read);
    this.editor.inBackground(this.reading);
  }
}
