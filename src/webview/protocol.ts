// What the board's page and the extension say to each other. Every text is plain, and translated.

export type Tone = "plain" | "good" | "warning" | "bad";

export type Icon =
  "agent" | "app" | "blocked" | "change" | "check" | "edit" | "info" | "more" | "pull" | "warning";

export interface Action {
  id: string;
  label: string;
}

export interface Fact {
  icon: Icon;
  text: string;
  tone?: Tone;
  tooltip?: string;
  /** The id of the action that a click runs. */
  action?: string;
}

export interface Card {
  key: string;
  /** Such as "#3". Empty for an attempt, and for a worktree with no task. */
  number: string;
  title: string;
  /** The agent's last words, or else the start of the description. */
  message: string;
  facts: Fact[];
  step: Action | null;
  editable: boolean;
  attempts: Card[];
}

export interface Column {
  id: string;
  title: string;
  /** What it says while it has no card. */
  empty: string;
  cards: Card[];
}

export interface TaskText {
  subject: string;
  description: string;
}

/** What is being typed. `key` is null for a new task, and `before` is what the form began with. */
export interface Draft extends TaskText {
  key: string | null;
  heading: string;
  before: TaskText;
}

export type Label =
  "title" | "add" | "edit" | "more" | "subject" | "description" | "save" | "cancel";

export interface Board {
  labels: Record<Label, string>;
  columns: Column[];
  /** The actions of the top bar. */
  actions: Action[];
  /** Why the board may be incomplete. */
  problem: string;
}

export type ToPage =
  | { type: "board"; board: Board }
  | { type: "edit"; draft: Draft }
  | { type: "saved"; key: string }
  | { type: "refused"; message: string; before?: TaskText };

export type FromPage =
  | { type: "ready" }
  | { type: "run"; key: string | null; action: string }
  | { type: "more" | "edit"; key: string }
  | { type: "save"; draft: Draft };
