import { readConfig } from "../../config";
import type { Chore, Repository } from "../../repository";
import { now } from "../../shared";
import { dropWhere, isReady, refill } from "./lifecycle";
import {
  changeSpareState,
  isHeld,
  readSpareState,
  RETRY_AFTER_SECONDS,
  UNUSED_AFTER_SECONDS,
  type Spare,
} from "./state";

/** Keeps one spare while it is wanted, and deletes every other. */
export const keepSpare: Chore = {
  name: "spare",
  isDue: (repo) => {
    const { isSurplus, needsRefill } = assess(repo);
    return needsRefill || readSpareState(repo).spares.some(isSurplus);
  },
  run: async (repo) => {
    try {
      await dropWhere(repo, assess(repo).isSurplus);
      if (assess(repo).needsRefill) await refill(repo);
    } catch (error) {
      await changeSpareState(repo, (state) => (state.failed_at = now()));
      throw error;
    }
  },
};

function assess(repo: Repository): { isSurplus: (spare: Spare) => boolean; needsRefill: boolean } {
  const { spare: mode, sparse } = readConfig(repo);
  const { needed_at, failed_at, spares } = readSpareState(repo);
  const isRecent = (time: number | null): boolean =>
    time !== null && now() - time < UNUSED_AFTER_SECONDS;
  const isWanted =
    sparse.length === 0 && (mode === "always" || (mode === "auto" && isRecent(needed_at)));
  const mayRetry = failed_at === null || now() - failed_at > RETRY_AFTER_SECONDS;
  const isKept = (spare: Spare): boolean =>
    isHeld(spare) || (isReady(spare) && mode !== "never" && (isWanted || isRecent(spare.since)));
  return {
    isSurplus: (spare) => mayRetry && !isKept(spare),
    needsRefill: mayRetry && isWanted && !spares.some(isKept),
  };
}
