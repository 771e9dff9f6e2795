import { Git } from "./runner";
import type { GitVersion } from "./version";

/** As much of a repository as git's own affairs need. */
export interface GitRepository {
  readonly commonDir: string;
  /** For what all checkouts share: refs, objects, registration. `inCheckout` reaches one of them. */
  readonly git: Git;
  readonly gitVersion: GitVersion;
  readonly primary: { checkout: { git: Git } | null };
}
