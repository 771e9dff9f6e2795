import assert from "node:assert/strict";
import { runProcess } from "../../../src/core/shared/process";
import { holderOf } from "../../../src/core/store/holder";
import { eventually, rejectsWith, temporaryFolder } from "../../support/sandbox";

const onPosix = process.platform === "win32" ? it.skip : it;
const onLinux = process.platform === "linux" ? it : it.skip;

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

  onPosix("does not wait for a background job that holds the pipes", async () => {
    const { seen, result } = start({ shell: "sleep 600 & echo $!" });
    assert.equal((await result).exitCode, 0);
    assert.ok(holderOf(Number(seen.output)));
    process.kill(Number(seen.output));
  });

  onPosix("reports a timeout", async () => {
    const { result } = start({ shell: "sleep 600" }, { timeoutMs: 50 });
    assert.deepEqual(await result, { exitCode: 143, timedOut: true });
  });

  onLinux("ends orphans, daemons and those that ignore the request", async () => {
    const stopper = new AbortController();
    const shell = "(setsid sleep 600 & echo $!); trap '' TERM; sleep 600 & echo $!; wait";
    const { seen, result } = start({ shell }, { signal: stopper.signal });
    await eventually(() => seen.output.split("\n").length === 3);
    stopper.abort();
    await rejectsWith(result, "cancelled");
    assert.deepEqual(seen.output.trim().split("\n").map(Number).map(holderOf), [null, null]);
  });
});
