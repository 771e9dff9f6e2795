import { runTests } from "@vscode/test-electron";
import { build } from "esbuild";
import {
  appendFileSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { plainFs } from "../plain-fs";
import { checkoutCache, projectRoot } from "../project";
import { launchBrowser } from "./browser";
import { startCodeServer } from "./code-server";
import { getDesktop } from "./desktop";
import { makeProfile, type Settings } from "./profile";

export interface HostJob {
  /** Source of a module whose `run()` is called in the host. Its imports start at the project's root. */
  source: string;
  /** The folder or `.code-workspace` file that the window opens. */
  folder: string;
  settings?: Settings;
  /** The extension under development. This project, unless given. */
  extension?: string;
}

/** Gets the console of the latest code-server window: the workbench's lines and the extensions'. */
export const consoleLogPath = join(checkoutCache(), "extension-host.log");

const timeLimitMs = 20 * 60_000;

/** Runs code in the extension host of a new VS Code window, and returns its JSON result. */
export async function runInExtensionHost<Result>(job: HostJob): Promise<Result> {
  // As deep as test/support, so that bundled helpers find dist/ from their `__dirname`.
  const work = mkdtempSync(join(checkoutCache(), "host-"));
  try {
    const outcomePath = join(work, "outcome.json");
    const entry = await bundle(job.source, work, outcomePath);
    const desktop = await getDesktop();
    await (desktop ? runOnDesktop(desktop, job, entry) : runInCodeServer(job, entry));
    if (!existsSync(outcomePath))
      throw new Error(`The extension host ended without a result. See ${consoleLogPath}.`);
    const outcome = JSON.parse(readFileSync(outcomePath, "utf8"));
    if ("error" in outcome) throw new Error(`In the extension host: ${outcome.error}`);
    return outcome.result as Result;
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

async function bundle(source: string, work: string, outcomePath: string): Promise<string> {
  await build({
    stdin: { contents: source, resolveDir: projectRoot, loader: "ts" },
    outfile: join(work, "job.js"),
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    external: ["vscode", "mocha"],
    plugins: [plainFs],
    logLevel: "silent",
  });
  const entry = join(work, "entry.js");
  writeFileSync(
    entry,
    `exports.run = async () => {
      const outcome = await (async () => ({ result: await require("./job.js").run() }))()
        .catch((error) => ({ error: String(error?.stack ?? error) }));
      require("node:fs").writeFileSync(${JSON.stringify(outcomePath)}, JSON.stringify(outcome));
    };`,
  );
  return entry;
}

async function runOnDesktop(executable: string, job: HostJob, entry: string): Promise<void> {
  // VS Code puts a socket in the profile, and a socket's path must be short.
  const profile = mkdtempSync(join(tmpdir(), "wt-"));
  try {
    await runTests({
      vscodeExecutablePath: executable,
      extensionDevelopmentPath: job.extension ?? projectRoot,
      extensionTestsPath: entry,
      launchArgs: [job.folder, ...makeProfile(profile, job.settings)],
    });
  } finally {
    rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
  }
}

async function runInCodeServer(job: HostJob, entry: string): Promise<void> {
  const server = await startCodeServer({ settings: job.settings });
  const browser = await launchBrowser();
  try {
    const remote = (path: string): string =>
      `vscode-remote://${server.host}${pathToFileURL(path).pathname}`;
    const payload = JSON.stringify([
      ["extensionDevelopmentPath", remote(job.extension ?? projectRoot)],
      ["extensionTestsPath", remote(entry)],
    ]);
    const page = await browser.newPage();
    writeFileSync(consoleLogPath, "");
    await page.exposeFunction("codeAutomationLog", (_level: string, parts: unknown[]) =>
      appendFileSync(consoleLogPath, `${parts.join(" ")}\n`),
    );
    await page.exposeFunction("codeAutomationExit", () => void page.close());
    await Promise.all([
      page.waitForEvent("close", { timeout: timeLimitMs }),
      page.goto(`${server.urlOf(job.folder)}&${new URLSearchParams({ payload })}`, {
        waitUntil: "commit",
        timeout: timeLimitMs,
      }),
    ]);
  } finally {
    await browser.close();
    await server.stop();
  }
}
