import { format } from "node:util";

export interface Outcome {
  passes: number;
  failures: number;
  report: string;
}

/** Runs the suites that `defineTests` declares. Called inside the extension host. */
export async function runMocha(defineTests: () => void, grep?: string): Promise<Outcome> {
  const { default: Mocha } = await import("mocha");
  // The host's console is shared with the workbench, whose chatter would bury the report.
  let report = "";
  Mocha.reporters.Base.consoleLog = (...parts) => (report += `${format(...parts)}\n`);
  const mocha = new Mocha({ timeout: 120_000, slow: 5000, forbidOnly: true, color: false, grep });
  mocha.suite.emit("pre-require", globalThis, "", mocha);
  defineTests();
  return new Promise((resolve) => {
    const runner = mocha.run((failures) =>
      resolve({ passes: runner.stats.passes, failures, report }),
    );
  });
}
