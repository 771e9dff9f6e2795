import { existsSync } from "node:fs";
import { join } from "node:path";
import { configure } from "../core/agents/support";
import { makeProject } from "./manager";
import { read, temporaryFolder, write } from "./sandbox";

const PRELUDE = `
const fs = require("fs"), { execFileSync } = require("child_process");
const id = Number(process.env.WTASK_TASK_ID), prompt = process.argv[2];
const shared = (name) => require("path").join(__dirname, name);
const turns = fs.existsSync(shared("turns-" + id)) ? JSON.parse(fs.readFileSync(shared("turns-" + id))) : [];
const turn = turns.push({ prompt, pid: process.pid, files: fs.readdirSync(".") });
fs.writeFileSync(shared("draft-" + id), JSON.stringify(turns));
fs.renameSync(shared("draft-" + id), shared("turns-" + id));
const put = (name, text = "Work\\n") => fs.writeFileSync(name, text);
const git = (...args) => execFileSync("git", args);
const until = async (name) => { while (!fs.existsSync(shared(name))) await new Promise((go) => setTimeout(go, 20)); };
`;

/**
 * A project whose only agent runs `script`, with `id`, `turn`, `prompt`, `put`, `git` and `until`
 * in scope. Each entry of `blockers` is a task. Verify fails while there is a file "bug".
 */
export async function projectWithAgent(script: string, blockers: number[][], config: object = {}) {
  const project = await makeProject();
  const folder = temporaryFolder();
  write(folder, {
    "agent.cjs": `${PRELUDE}(async () => {${script}})();`,
    "verify.cjs": `if (require("fs").existsSync("bug")) { console.log("found a bug"); process.exit(1); }`,
  });
  configure(project.main, {
    agents: { bot: [process.execPath, join(folder, "agent.cjs"), "${prompt}"] },
    verify: [`node "${join(folder, "verify.cjs")}"`],
    spare: "never",
    ...config,
  });
  for (const [index, blockedBy] of blockers.entries())
    await project.manager.tasks.add({ subject: `Job ${index + 1}`, blockedBy });
  return {
    ...project,
    turns: (id: number): { prompt: string; pid: number; files: string[] }[] =>
      existsSync(join(folder, `turns-${id}`)) ? JSON.parse(read(folder, `turns-${id}`)) : [],
    /** Lets an agent go on that waits with `until(name)`. */
    open: (name: string) => write(folder, { [name]: "" }),
  };
}
