// Runs test/editor/host/*.test.ts inside a real extension host, each file in a window of its own on
// a new repository. Usage: npm run test:host -- [PART-OF-FILE-NAME]... [--grep TITLE]
import "../support/isolate-user";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { runScript } from "../../scripts/project";
import { consoleLogPath, runInExtensionHost } from "../../scripts/vscode/extension-host";
import { makeRepository } from "../support/sandbox";
import type { Outcome } from "./support/mocha-in-host";

runScript(async () => {
  const { values, positionals } = parseArgs({
    options: { grep: { type: "string", short: "g" } },
    allowPositionals: true,
  });
  const folder = join(__dirname, "host");
  const files = (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(".test.ts"))
    .filter(
      (name) =>
        positionals.length === 0 ||
        positionals.some((part) => name.includes(part) || part.endsWith(name)),
    );

  let [passes, failures] = [0, 0];
  for (const file of files) {
    const outcome = await runInExtensionHost<Outcome>({
      folder: makeRepository(),
      source: `
        import { runMocha } from "./test/editor/support/mocha-in-host";
        export const run = () =>
          runMocha(() => require(${JSON.stringify(join(folder, file))}), ${JSON.stringify(values.grep)});`,
    });
    console.log(outcome.report.trimEnd());
    passes += outcome.passes;
    failures += outcome.failures;
  }

  const summary = `Extension host: ${passes} passing, ${failures} failing, in ${files.length} files.`;
  if (failures > 0) throw new Error(`${summary} Console: ${consoleLogPath}`);
  if (passes === 0) throw new Error("No test ran in the extension host.");
  console.log(summary);
});
