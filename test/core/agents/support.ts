import { join } from "node:path";
import { makeProject } from "../../support/manager";
import { write } from "../../support/sandbox";

/** A command that runs this JavaScript. */
export const node = (script: string, ...args: string[]) => [
  process.execPath,
  "-e",
  script,
  ...args,
];

export const IDLE = "console.log(process.pid); setInterval(() => {}, 1000)";

export function configure(main: string, config: object) {
  write(join(main, ".git", "wtask"), { "config.json": JSON.stringify(config) });
}

/** A project with task #1 in the worktree "fix". */
export async function projectWithTask(files: Record<string, string> = {}, subject = "Fix login") {
  const project = await makeProject(files);
  await project.manager.tasks.add({ subject });
  const { path } = await project.manager.worktrees.create({ name: "fix", taskId: 1 });
  return { ...project, path };
}

export function listen() {
  const heard = { text: "", onOutput: (text: string) => void (heard.text += text) };
  return heard;
}
