import type { Repository } from "./repository";

/** Work that nobody waits for. Two processes may run the same chore at once. */
export interface Chore {
  name: string;
  /** Asked after every command that writes, so it must be cheap and start no process. */
  isDue(repo: Repository): boolean;
  run(repo: Repository): Promise<void>;
}
