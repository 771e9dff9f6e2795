import type { WorktreeManager } from "../../core/manager";
import { hasErrorCode } from "../../core/shared";
import type { Session } from "../session";

/** Hooks that are set for every project also fire outside any repository. */
export async function openWhereAgentIs(session: Session): Promise<WorktreeManager | null> {
  try {
    return await session.open(process.env.WTASK_AGENT ? process.env.WTASK_PATH : undefined);
  } catch (error) {
    if (hasErrorCode(error, "not_a_repository")) return null;
    throw error;
  }
}
