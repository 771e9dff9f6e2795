import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { eventually, read, temporaryFolder, write } from "../../support/sandbox";
import { node } from "./support";

const SCRIPT = `
  const [folder, prompt] = process.argv.slice(1);
  fs.appendFileSync(folder + "/prompts", JSON.stringify(prompt) + "\\n");
  const timer = setInterval(() => {
    if (fs.existsSync(folder + "/hold")) return;
    clearInterval(timer);
    process.exitCode = fs.existsSync(folder + "/fail") ? 3 : 0;
  }, 10);
`;

/** An agent that notes what it is told. Its turns last while `hold` is set, and fail while `fail` is. */
export function recordingAgent() {
  const folder = temporaryFolder();
  const file = join(folder, "prompts");
  const prompts = (): string[] =>
    (existsSync(file) ? read(file) : "")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return {
    agents: { bot: node(SCRIPT, folder, "${prompt}") },
    prompts,
    /** Waits for the turn of this number, from 1, and returns its prompt. */
    turn: (number: number) => eventually(() => prompts()[number - 1]),
    set: (flag: "hold" | "fail") => write(folder, { [flag]: "" }),
    unset: (flag: "hold" | "fail") => rmSync(join(folder, flag)),
  };
}
