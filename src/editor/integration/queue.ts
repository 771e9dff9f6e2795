import { stripVTControlCharacters } from "node:util";
import type { Integration, QueueControls, Strategy } from "../../core/manager";
import { cancelled, hasErrorCode, t, toWtaskError, type Controls } from "../../core/shared";
import type { WorktreeRow } from "../model/project";
import { idOf, isLinked } from "../model/rows";
import type { Some } from "../ui/choose";
import { ask } from "../ui/messages";
import { headingOf } from "./report";
import type { Runner } from "./runner";

/** The report keeps the end of each worktree's output. The output channel has all of it. */
const KEPT_OUTPUT = 20_000;

/** The worktrees that the user asked to land. Running it again tries only those that have not. */
export class Queue {
  /** The end of what each worktree's commands printed, by its name. */
  readonly outputs = new Map<string, string>();
  private readonly results = new Map<string, Integration>();

  constructor(
    private readonly runner: Runner,
    public rows: Some<WorktreeRow>,
    private readonly how: { strategy: Strategy; mayLeaveOut: boolean },
  ) {}

  get integrations(): Integration[] {
    return [...this.results.values()];
  }

  /** Those whose work the target has. */
  get landed(): WorktreeRow[] {
    return this.rows.filter(({ worktree }) => {
      const outcome = this.results.get(worktree.path)?.outcome;
      return outcome === "landed" || outcome === "nothing_new";
    });
  }

  async run(): Promise<void> {
    const [first, ...more] = this.waiting;
    if (!first) return;
    const rows: Some<WorktreeRow> = [first, ...more];
    const landedBefore = this.landed.length;
    try {
      await this.runner.run({
        title: t("Merging {0}", rows.map(({ worktree }) => worktree.name).join(", ")),
        rows,
        mayLeaveOut: this.how.mayLeaveOut,
        work: async (choice, controls) => {
          const { integrations } = await first.project.manager.integration.integrate(
            this.waiting.map(idOf),
            { ...choice, strategy: this.how.strategy },
            this.recording(controls),
          );
          for (const it of integrations) this.results.set(it.path, it);
          // Whether setup is needed, and with it its approval, shows only on the way.
          const unapproved = integrations.find(({ error }) => error?.code === "approval_needed");
          if (unapproved?.error) throw unapproved.error;
        },
      });
    } catch (error) {
      // Declining a question on the way must not hide what has landed.
      if (hasErrorCode(error, "cancelled") && this.landed.length > landedBefore) return;
      if (!hasErrorCode(error, "parent_not_landed")) throw error;
      await this.offerToAddParents(error);
      await this.run();
    }
  }

  private get waiting(): WorktreeRow[] {
    const { landed } = this;
    return this.rows.filter((row) => !landed.includes(row));
  }

  private recording(controls: Controls): QueueControls {
    let current = "";
    return {
      ...controls,
      onTurn: (name) => {
        current = name;
        this.outputs.delete(name);
        if (this.rows.length > 1) controls.onOutput?.(`\n${headingOf(name)}\n`);
      },
      onOutput: (text) => {
        const all = (this.outputs.get(current) ?? "") + stripVTControlCharacters(text);
        this.outputs.set(current, all.slice(-KEPT_OUTPUT));
        controls.onOutput?.(text);
      },
    };
  }

  private async offerToAddParents(refusal: unknown): Promise<void> {
    const { message, details } = toWtaskError(refusal);
    const names = details.names as string[];
    const { project } = this.rows[0];
    await project.refresh();
    const live = project.rows.filter(isLinked);
    const rows = names.flatMap((name) => live.find((it) => it.worktree.name === name) ?? []);
    const [first, ...more] = rows;
    const isMore = rows.length > this.waiting.length;
    // A parent that was removed has to be restored or left behind first.
    if (!first || !isMore || rows.length < names.length || (details.removed as string[]).length > 0)
      throw refusal;
    const order = t("They would be merged in this order: {0}", names.join(", "));
    if (!(await ask(message, order, rows.length === 2 ? t("Merge Both") : t("Merge All"))))
      throw cancelled();
    this.rows = [first, ...more, ...this.landed];
  }
}
