import assert from "node:assert/strict";
import { runProcess } from "../../../src/core/system/process";
import { holderOf } from "../../../src/core/system/holder";
import { eventually, itOnUnix, itOnWindows, rejectsWith } from "../../support/sandbox";
import { hasEnded, temporaryFolder, write } from "../../support/sandbox";

function start(command, options = {}) {
  const seen = { output: "" };
  const onOutput = (text) => (seen.output += text);
  return { seen, result: runProcess({ command, cwd: temporaryFolder(), onOutput, ...options }) };
}

describe("runProcess", () => {
  it("passes arguments as text, adds variables and reports the exit code", async () => {
    const script = "console.log(process.argv[1], process.env.EXTRA); process.exitCode = 7";
    const { seen, result } = start([process.execPath, "-e", script, "$(x) `y` 登录"], {
      env: { EXTRA: "more" },
    });
    assert.deepEqual(await result, { exitCode: 7, timedOut: false });
    assert.equal(seen.output.trim(), "$(x) `y` 登录 more");
  });

  it("names a program that does not exist", async () => {
    await rejectsWith(start(["no-such-program"]).result, "command_not_found", /no-such-program/);
  });

  itOnUnix("does not wait for a background job that holds the pipes", async () => {
    const { seen, result } = start({ shell: "sleep 600 & echo $!" });
    assert.equal((await result).exitCode, 0);
    assert.ok(holderOf(Number(seen.output)));
    process.kill(Number(seen.output));
  });

  it("ends a command that runs out of time", async () => {
    const { result } = start([process.execPath, "-e", "setInterval(() => {}, 99)"], {
      timeoutMs: 50,
    });
    assert.equal((await result).timedOut, true);
  });

  it("gives the shell a line with quotes as it is", async () => {
    const { seen, result } = start({ shell: `"${process.execPath}" -p "'a & b'" && exit 4` });
    assert.deepEqual([(await result).exitCode, seen.output.trim()], [4, "a & b"]);
  });

  it("never takes a bare name for a program in the checkout", async () => {
    const cwd = temporaryFolder();
    write(cwd, { "planted.cmd": "@exit 0" });
    await rejectsWith(start(["planted"], { cwd }).result, "command_not_found");
  });

  itOnWindows("replaces a variable that is spelled in another case", async () => {
    const script = "console.log(process.env.OS)";
    const { seen, result } = start([process.execPath, "-e", script], { env: { os: "ours" } });
    await result;
    assert.equal(seen.output.trim(), "ours");
  });

  itOnWindows("refuses several lines, of which cmd.exe would run only the first", async () => {
    await rejectsWith(start({ shell: "echo a\nexit 1" }).result, "command_not_started", /one line/);
  });

  itOnUnix("reports a timeout", async () => {
    const { result } = start({ shell: "sleep 600" }, { timeoutMs: 50 });
    assert.deepEqual(await result, { exitCode: 143, timedOut: true });
  });

  itOnUnix("ends orphans, daemons and those that ignore the request", async () => {
    const stopper = new AbortController();
    const DAEMON = `
      const options = { detached: true, stdio: "ignore" };
      const daemon = child_process.spawn(process.execPath, ["-e", "setTimeout(() => {}, 6e5)"], options);
      daemon.unref();
      console.log(String(daemon.pid));`;
    const shell = `"$NODE" -e "$DAEMON"; trap '' TERM; sleep 600 & echo $!; wait`;
    const env = { NODE: process.execPath, DAEMON };
    const { seen, result } = start({ shell }, { env, signal: stopper.signal });
    await eventually(() => seen.output.split("\n").length === 3);
    stopper.abort();
    await rejectsWith(result, "cancelled");
    for (const pid of seen.output.trim().split("\n")) await hasEnded(Number(pid));
  });
});
