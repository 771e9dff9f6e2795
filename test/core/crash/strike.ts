import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { buildSync } from "esbuild";
import { read, temporaryFolder } from "../../support/sandbox";
import { cliPath } from "../../support/wtask";
import type { Fault } from "./fault-preload";

/** Root ignores a folder's permissions, unless it starts the command without that power. */
const AS_USER =
  process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : ["env"];

export function canStrike(fault: Fault) {
  if (process.platform === "win32") return false;
  return (
    fault !== "read-only folder" ||
    spawnSync(AS_USER[0], [...AS_USER.slice(1), "true"]).status === 0
  );
}

let scratch: string;

/** Runs the built command with a fault at one step. Without a fault, it only lists the steps. */
export async function strike(
  { sandbox, main }: { sandbox: string; main: string },
  args: string[],
  fault?: Fault,
  step?: number,
) {
  if (!scratch) {
    scratch = temporaryFolder();
    const entryPoints = [join(__dirname, "fault-preload.ts")];
    buildSync({ entryPoints, outdir: scratch, bundle: true, platform: "node" });
  }
  const [log, struck] = [join(scratch, "steps.txt"), join(scratch, "struck")];
  rmSync(struck, { force: true });
  const [command, ...rest] = [
    ...(fault === "read-only folder" ? AS_USER : []),
    ...[
      process.execPath,
      "--require",
      join(scratch, "fault-preload.js"),
      cliPath,
      "--json",
      ...args,
    ],
  ];
  const env = {
    ...process.env,
    TMPDIR: scratch,
    WTASK_TEST_FAULT: JSON.stringify({ fault, step, log, struck, sandbox }),
  };
  // In a group of its own, so that the kill takes its git processes along, as a power cut would.
  const child = spawn(command, rest, {
    cwd: main,
    env,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let hung = false;
  const hang = setTimeout(() => (hung = process.kill(-child.pid, "SIGKILL")), 120_000);
  const [[code, signal], stdout, stderr] = await Promise.all([
    once(child, "close"),
    text(child.stdout),
    text(child.stderr),
  ]);
  clearTimeout(hang);
  if (fault === "read-only folder")
    execFileSync("find", [sandbox, "-type", "d", "-exec", "chmod", "u+w", "{}", "+"]);

  assert.ok(!hung, `It hung.\n${stderr}`);
  if (fault !== "kill") assert.equal(signal, null, stderr);
  if (step || fault === "user's git") assert.ok(existsSync(struck), "The fault never struck.");
  if (!signal) assert.doesNotThrow(() => JSON.parse(stdout), `It crashed.\n${stderr}`);
  return {
    succeeded: code === 0,
    killed: signal === "SIGKILL",
    stderr,
    steps: read(log).trimEnd().split("\n"),
  };
}
