import { refused, t } from "../shared";
import type { TaskRecord } from "../store";

/** Whether all that there is to do is in an issue that is kept from agents. One would go and fetch it. */
export function waitsForReading({ issue, description }: TaskRecord): boolean {
  return !!issue?.held && description === null;
}

/** For work that nobody watches. */
export function refuseIfUnread(task: TaskRecord): void {
  if (!waitsForReading(task)) return;
  throw refused(
    "issue_unread",
    t("Task #{0} comes from an issue that agents may not read yet.", task.id),
    {
      hint: `wtask task show ${task.id}`,
    },
  );
}
