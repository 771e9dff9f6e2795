import type { Repository } from "../repository";
import { describeStep } from "../shared/describe-command";
import { readEvents, type EventPage, type EventQuery } from "./event-log";

/** An older release that shares the log stores a whole command, with any secret in it. */
export function eventsToShow(repo: Repository, query: EventQuery): EventPage {
  const page = readEvents(repo.store.eventsPath, query);
  for (const event of page.events) {
    if (typeof event.command === "string")
      event.command = describeStep(event.command, repo.openedFrom);
  }
  return page;
}
