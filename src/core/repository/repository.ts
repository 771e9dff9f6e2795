import { Git, type GitRepository, type GitSetup } from "../git";
import { Store } from "../store";

/** What a front end brings. */
export interface Host extends GitSetup {
  /** Something went wrong without stopping the operation. */
  onWarning?: (message: string) => void;
  /** The built `wtask` script. Without it, no background work is started. */
  cliScript?: string;
}

/** The first argument of every use case. */
export interface Repository extends GitRepository {
  /** Null in a bare repository. */
  readonly mainPath: string | null;
  /** Where settings and ignored files come from. Unlike `mainPath`, a bare repository can have it. */
  primary: Primary;
  /** The folder that it was opened from; relative paths start here. */
  readonly openedFrom: string;
  /** The top of the checkout that it was opened from, if any. */
  readonly currentPath: string | null;

  readonly store: Store;
  readonly host: Host;
  warn(message: string): void;
}

export interface PrimaryCheckout {
  path: string;
  git: Git;
}

/** Where the repository's settings and ignored files come from. */
export interface Primary {
  /** The main checkout, or the worktree that stands in for it in a bare repository. */
  checkout: PrimaryCheckout | null;
  /** Without such a checkout, the team's file as the default branch has it. */
  committed?: { file: string; text: string };
}
