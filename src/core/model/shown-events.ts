import { readEvents, type EventPage, type EventQuery } from "../store";
import { describeStep } from "../system";

/** An older release that shares the log stores a whole command, with any secret in it. */
export function eventsToShow(file: string, query: EventQuery, cwd: string): EventPage {
  const page = readEvents(file, query);
  for (const event of page.events) {
    if (typeof event.command === "string") event.command = describeStep(event.command, cwd);
  }
  return page;
}
