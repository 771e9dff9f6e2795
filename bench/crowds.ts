// Ways to fill a repository. Tasks and events copy a real record, since adding each takes minutes.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { read, write } from "../test/support/sandbox";
import { wtask } from "./fixture";

export function addTasks(main: string, count: number): void {
  wtask(main, "task", "add", "Measure");
  const path = join(main, ".git", "wtask", "ledger.json");
  const ledger = JSON.parse(read(path));
  ledger.tasks = Array.from({ length: count }, (_, n) => ({
    ...ledger.tasks[0],
    id: n + 1,
    subject: `Look into report ${n + 1}`,
  }));
  ledger.next_task_id = count + 1;
  writeFileSync(path, JSON.stringify(ledger));
}

export function addEvents(main: string, count: number): void {
  wtask(main, "task", "add", "Measure");
  const path = join(main, ".git", "wtask", "events.jsonl");
  writeFileSync(path, `${read(path).split("\n")[0]}\n`.repeat(count));
}

export function addUntrackedFiles(checkout: string, count: number): void {
  for (let n = 0; n < count; n++) write(checkout, { [`output/${n % 500}/${n}.txt`]: `${n}\n` });
}
