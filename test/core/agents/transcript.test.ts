import assert from "node:assert/strict";
import { KNOWN_AGENTS } from "../../../src/core/agents/known-agents";
import { Transcript } from "../../../src/core/agents/transcript";

// The events are those that the real programs print, less the fields that are not read.
const TURNS = {
  gemini: [
    { type: "init", session_id: "id-1" },
    { type: "message", role: "user", content: "Task" },
    { type: "message", role: "assistant", content: "First this.", delta: true },
    {
      type: "tool_use",
      tool_name: "run_shell_command",
      tool_id: "a",
      parameters: { command: "npm test" },
    },
    { type: "tool_result", tool_id: "a", status: "error", error: { type: "tool_not_registered" } },
    { type: "message", role: "assistant", content: "All ", delta: true },
    { type: "message", role: "assistant", content: "done.", delta: true },
    { type: "result", status: "success" },
  ],
  copilot: [
    {
      type: "tool.execution_start",
      data: { toolCallId: "a", toolName: "bash", arguments: { command: "npm test" } },
    },
    { type: "tool.execution_complete", data: { toolCallId: "a", error: { code: "denied" } } },
    { type: "assistant.message", data: { content: "All done." } },
    { type: "result", sessionId: "id-1" },
  ],
  opencode: [
    { type: "step_start", sessionID: "id-1" },
    { type: "text", part: { text: "All done." } },
    {
      type: "tool_use",
      part: {
        tool: "bash",
        state: {
          input: { command: "npm test" },
          error: "The user rejected permission to use this specific tool call.",
        },
      },
    },
  ],
  codex: [
    { type: "thread.started", thread_id: "id-1" },
    { type: "item.completed", item: { command: "false", exit_code: 1, status: "failed" } },
    { type: "item.completed", item: { command: "npm test", exit_code: null, status: "failed" } },
    { type: "item.completed", item: { type: "agent_message", text: "All done." } },
  ],
};

describe("an agent's events", () => {
  for (const [agent, events] of Object.entries(TURNS)) {
    it(`give ${agent}'s conversation, summary and refusals, however they are cut`, () => {
      let conversation: string;
      const transcript = new Transcript(KNOWN_AGENTS.get(agent).unattended.read, {
        write() {},
        onStep() {},
        onConversation: (id) => (conversation = id),
      });
      const lines = [null, 7, { type: "new" }, ...events].map((event) => JSON.stringify(event));
      for (const piece of `Update available\n${lines.join("\n")}`.match(/[^]{1,7}/g))
        transcript.hear(piece);
      transcript.end();
      assert.deepEqual(
        [conversation, transcript.summary(false), transcript.error],
        ["id-1", "All done.", null],
      );
      assert.match([...transcript.permissions].join("|"), /^(\w+: )?npm test$/);
    });
  }
});
