import { describeTask, findTask, loginName, markNoted, type Task } from "../model";
import type { Repository } from "../repository";
import { heldTask } from "./claims";
import { toldTo } from "./news";

/** By default the author is the agent that this runs under, or else the user. */
export async function addNote(
  repo: Repository,
  id: number,
  text: string,
  author = process.env.WTASK_AGENT || (loginName() ?? "user"),
): Promise<Task> {
  findTask(repo.store.ledger(), id);
  return repo.store.transact((tx) => {
    const task = findTask(tx.ledger, id);
    markNoted(tx, task, text, author);
    return describeTask(tx.ledger, task);
  });
}

/** A teammate's note on any task, by default its own. It is no news to its author. */
export function addTeammateNote(
  repo: Repository,
  owner: string,
  text: string,
  id?: number,
): Promise<Task> {
  return repo.store.transact((tx) => {
    const task = id === undefined ? heldTask(tx.ledger, owner) : findTask(tx.ledger, id);
    const known = toldTo(task, owner);
    if (known?.notes === task.notes.length) known.notes++;
    markNoted(tx, task, text, owner);
    return describeTask(tx.ledger, task);
  });
}
