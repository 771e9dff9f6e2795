import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { holderOf } from "../../src/core/system/holder";

const folders: string[] = [];
process.on("exit", () => {
  for (const folder of folders) fs.rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
});

/** A new empty folder that goes when the test process ends. */
export function temporaryFolder(parent = tmpdir()) {
  const folder = fs.mkdtempSync(join(fs.realpathSync.native(parent), "wtask-test-"));
  folders.push(folder);
  return folder;
}

export function git(cwd: string, ...args: string[]) {
  return execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

export function write(folder: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), content);
  }
}

export function read(...path: string[]) {
  return fs.readFileSync(join(...path), "utf8");
}

/** Writes and commits the files, and returns the commit. */
export function commit(folder: string, files: Record<string, string | Buffer>, message = "Change") {
  write(folder, files);
  git(folder, "add", "--all");
  git(folder, "commit", "--allow-empty", "-m", message);
  return git(folder, "rev-parse", "HEAD");
}

/** A repository with one commit on main, alone in its parent folder. Returns its main checkout. */
export function makeRepository(
  files: Record<string, string> = {},
  name = "app",
  ...init: string[]
) {
  const main = join(temporaryFolder(), name);
  fs.mkdirSync(main);
  git(main, "init", ...init);
  commit(
    main,
    { "README.md": "# App\n", ".gitignore": ".env\nnode_modules/\n", ...files },
    "Start",
  );
  return main;
}

export function cloneRepository(origin: string, ...options: string[]) {
  const clone = join(temporaryFolder(), "app");
  git(dirname(clone), "clone", ...options, origin, clone);
  return clone;
}

export function installHook(main: string, name: string, script: string) {
  fs.mkdirSync(join(main, ".git", "hooks"), { recursive: true });
  fs.writeFileSync(join(main, ".git", "hooks", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

/** Asserts that the operation fails with this error code, and a message like this. */
export async function rejectsWith(operation: Promise<unknown>, code: string, message = /./) {
  await assert.rejects(operation, { code, message });
}

/** Waits for something that another process does. Returns the first truthy value. */
export async function eventually<T>(check: () => T | Promise<T>, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await check();
    if (value) return value;
    assert.ok(Date.now() < deadline, `Never happened: ${check.toString()}`);
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}

/** Outside Linux, an ended process counts as running until its parent has noticed. */
export async function hasEnded(pid: number) {
  await eventually(() => holderOf(pid) === null);
}

/** Every file and folder below, with its content and modification time. */
export function snapshot(folder: string) {
  return Object.fromEntries(
    fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => {
      const stats = fs.lstatSync(join(folder, name));
      const content = stats.isFile() ? fs.readFileSync(join(folder, name), "base64") : "";
      return [name, `${stats.mtimeMs} ${content}`];
    }),
  );
}

/** Runs `work` with these variables in this process's environment. */
export async function withEnvironment<T>(
  variables: Record<string, string>,
  work: () => Promise<T>,
) {
  const before = { ...process.env };
  Object.assign(process.env, variables);
  try {
    return await work();
  } finally {
    for (const name of Object.keys(variables)) {
      if (name in before) process.env[name] = before[name];
      else delete process.env[name];
    }
  }
}

/** For a test that needs shell scripts as programs, signals or Unix permissions. */
export const itOnUnix = (title: string, test: Mocha.AsyncFunc | Mocha.Func) =>
  (process.platform === "win32" ? it.skip : it)(title, test);

export const itOnWindows = (title: string, test: Mocha.AsyncFunc | Mocha.Func) =>
  (process.platform === "win32" ? it : it.skip)(title, test);
