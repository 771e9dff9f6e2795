// A script in the place of a coding agent, so that the demo needs no account. It calls no model:
// it writes prepared answers to the demo's tasks. Arguments: seconds to pause, and the prompt.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import demoTasks, { type DemoTask } from "./tasks.mts";

const [pause = "0", prompt = ""] = process.argv.slice(2);
const [assignment = "", ...followUp] = prompt.split("Follow-up:");
const task = demoTasks.find(({ subject }) => assignment.includes(`: ${subject}`));

if (task) {
  await sleep(Number(pause) * 1000);
  console.log(`Scripted demo agent, not a model: ${workOn(task, followUp.join("").trim())}`);
} else {
  console.error("This agent is a script for the demo. It knows only the demo's six tasks.");
  process.exitCode = 1;
}

function workOn({ module, source, faulty, check }: DemoTask, message: string): string {
  const file = `src/${module}.js`;
  if (!existsSync(file)) {
    const [exported, args, result] = check;
    const attempt = /-attempt-(\d+)/.exec(process.env.WTASK_NAME ?? "")?.[1];
    writeFileSync(file, (faulty ?? source) + (attempt ? `// Attempt ${attempt}\n` : ""));
    writeFileSync(
      `test/${module}.test.js`,
      `import assert from "node:assert/strict";
import { test } from "node:test";
import { ${exported} } from "../${file}";

test("${module}", () => {
  assert.deepEqual(${exported}(${args}), ${result});
});
`,
    );
    return `wrote ${file} and its test.`;
  }
  const written = readFileSync(file, "utf8");
  if (faulty && written.includes(faulty)) {
    writeFileSync(file, written.replace(faulty, source));
    return `mended the prepared mistake in ${file}.`;
  }
  if (!message) return `${file} is already written.`;
  const quoted = message.replace(/^/gm, "// ");
  appendFileSync(file, `\n// A script cannot act on feedback. It was sent this:\n${quoted}\n`);
  return `copied your message to the end of ${file}.`;
}
