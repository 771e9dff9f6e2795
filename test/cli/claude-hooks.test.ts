// What test/agents cannot make the real Claude Code do on cue.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { configure } from "../core/agents/support";
import { makeProject } from "../support/manager";
import { temporaryFolder, write } from "../support/sandbox";
import { startWtask } from "../support/wtask";

function hook(verb: string, input: object) {
  const folder = temporaryFolder();
  const env = { ...process.env, CLAUDE_CONFIG_DIR: folder };
  const { child, finished } = startWtask(folder, ["hook", verb], { env });
  child.stdin.end(JSON.stringify(input));
  return finished;
}

describe("Claude Code's hooks", () => {
  const id = "a1234567";

  async function withSubagent(main: string) {
    const cwd = (await hook("create", { cwd: main, name: `agent-${id}` })).stdout.trim();
    const stop = async (more = {}) => {
      const input = { hook_event_name: "SubagentStop", agent_id: id, cwd, ...more };
      const { code, stdout } = await hook("subagent", input);
      assert.deepEqual([code, stdout], [0, ""]);
      return existsSync(cwd) ? "stays" : "gone";
    };
    return stop;
  }

  it("leaves a subagent's worktree while what it started is at work there", async () => {
    const stop = await withSubagent((await makeProject()).main);
    const folder = temporaryFolder();
    write(folder, { transcript: "agentId: a7654321" });
    const running = (other: string) => ({
      agent_transcript_path: join(folder, "transcript"),
      background_tasks: [{ id }, { id: other }],
    });
    assert.equal(await stop({ agent_id: "a7654321" }), "stays");
    assert.equal(await stop(running("a7654321")), "stays");
    assert.equal(await stop(running("a0000000")), "gone");
  });

  it("does not take setup's build output for a subagent's work, and leaves a kept worktree", async () => {
    const { main, manager } = await makeProject({ ".gitignore": "dist/\n" });
    configure(main, { setup: ["mkdir dist && echo built > dist/app.js"] });
    assert.equal(await (await withSubagent(main))(), "gone");
    const stop = await withSubagent(main);
    await manager.worktrees.keep(`agent-${id}`, {});
    assert.equal(await stop(), "stays");
  });

  it("never fails with the exit code that holds a subagent back", async () => {
    const { code, stderr } = await hook("subagent", {});
    assert.equal(code, 1);
    assert.match(stderr, /hook_event_name/);
  });

  it("does not hand over a worktree that only has a pull request's name", async () => {
    const { main, manager } = await makeProject();
    await manager.worktrees.create({ name: "pr-12" });
    const { code, stdout } = await hook("create", { cwd: main, name: "pr-12" });
    assert.deepEqual([code, stdout], [3, ""]);
  });
});
