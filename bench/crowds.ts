// Ways to fill a repository. Tasks and events copy a real record, since adding each takes minutes.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { commit, git, makeRepository, read, write } from "../test/support/sandbox";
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

export function addIgnoredFiles(checkout: string, count: number): void {
  for (let n = 0; n < count; n++) {
    write(checkout, { [`node_modules/p${n % 1000}/part${n % 7}/${n}.js`]: `${n}\n` });
  }
}

/** Half are the remote's. Each has a commit of its own. */
export function addBranches(main: string, count: number): void {
  const head = git(main, "rev-parse", "HEAD");
  const kinds = ["heads", "remotes/origin"];
  importCommits(main, count, (n) => ({ ref: `refs/${kinds[n % 2]}/team/${n}`, parent: head }));
  git(main, "pack-refs", "--all");
}

/** Moves main on, and leaves the tag `start` behind. */
export function addHistory(main: string, count: number): void {
  const head = git(main, "rev-parse", "HEAD");
  importCommits(main, count, (n) => ({ ref: "refs/heads/main", parent: n === 0 ? head : null }));
  git(main, "reset", "--hard");
}

export function addSubmodules(main: string, count: number): void {
  const library = makeRepository();
  for (let n = 0; n < count; n++) git(main, "submodule", "add", library, `libraries/${n}`);
  git(main, "tag", "--force", "start", commit(main, {}));
}

function importCommits(
  main: string,
  count: number,
  placeOf: (n: number) => { ref: string; parent: string | null },
): void {
  const commits = Array.from({ length: count }, (_, n) => {
    const { ref, parent } = placeOf(n);
    return [
      `commit ${ref}`,
      `committer Bench <bench@example.invalid> ${1_700_000_000 + n} +0000`,
      `data <<END\nChange ${n}\nEND`,
      ...(parent ? [`from ${parent}`] : []),
      `M 100644 inline notes/${n % 100}.txt\ndata <<END\n${n}\nEND\n`,
    ].join("\n");
  });
  execFileSync("git", ["fast-import", "--quiet"], { cwd: main, input: commits.join("") });
}
