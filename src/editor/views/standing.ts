import type { BoardCard, BoardColumn } from "../../core/manager";
import type { Project, WorktreeRow } from "../model/project";
import { isLinked } from "../model/rows";

const known = new WeakMap<readonly WorktreeRow[], Standings>();

/** Where a repository's work stands, as the task board has it. Starts no process. */
export function standingsOf(project: Project): Standings {
  const standings = known.get(project.rows) ?? new Standings(project);
  known.set(project.rows, standings);
  return standings;
}

class Standings {
  readonly cards: readonly BoardCard[];
  private readonly cardsByWorktree = new Map<unknown, BoardCard>();
  private readonly rows: Map<unknown, WorktreeRow>;

  constructor(private readonly project: Project) {
    this.rows = new Map(project.rows.map((row) => [row.worktree, row]));
    this.cards = project.manager.tasks.board(
      project.tasks,
      project.rows.map(({ worktree }) => worktree),
    );
    for (const card of this.cards) {
      for (const { worktree } of [card, ...card.attempts]) this.cardsByWorktree.set(worktree, card);
    }
  }

  /** Its worktree, or else its attempts. */
  rowsOf(card: BoardCard): WorktreeRow[] {
    const parts = card.worktree ? [card] : card.attempts;
    return parts.flatMap(({ worktree }) => this.rows.get(worktree) ?? []);
  }

  columnOf(row: WorktreeRow): BoardColumn | undefined {
    if (!isLinked(row)) return undefined;
    const card = this.cardsByWorktree.get(row.worktree);
    return this.project.manager.tasks.columnOfWorktree(row.worktree, card);
  }
}

/** How many cards the board has under "Needs you". */
export function countNeedingUser(projects: readonly Project[]): number {
  const cards = projects.flatMap((project) => standingsOf(project).cards);
  return cards.filter(({ column }) => column === "needs_you").length;
}
