import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { makeProject } from "../../support/manager";
import { git, read, write } from "../../support/sandbox";

const FILE = ".claude/settings.local.json";
const hook = (command) => [{ hooks: [{ type: "command", command }] }];
const ours = {
  WorktreeCreate: hook("wtask hook create"),
  WorktreeRemove: hook("wtask hook remove"),
  SessionStart: hook("wtask hook session"),
  SubagentStop: hook("wtask hook subagent"),
  PreToolUse: [{ matcher: "SendMessage", ...hook("wtask hook subagent")[0] }],
};

describe("installing Claude Code's hooks", () => {
  it("adds each once, in a file that git ignores", async () => {
    const { manager, main } = await makeProject();
    assert.equal(manager.agents.installClaudeHooks("own").changed, true);
    assert.equal(manager.agents.installClaudeHooks("own").changed, false);
    assert.equal(read(main, FILE), `${JSON.stringify({ hooks: ours }, null, 2)}\n`);
    assert.equal(git(main, "status", "--short"), "");
  });

  it("only adds to the text that is there", async () => {
    const { manager, main } = await makeProject();
    const start = `\ufeff{\r\n\t"big": 12345678901234567890,\r\n\t"hooks": {\r\n\t\t"Stop": ${JSON.stringify(hook("é"))}`;
    const end = '\r\n\t},\r\n\t"permissions": {"allow": ["a",  "b"]}\r\n}';
    write(main, { [FILE]: start + end });
    manager.agents.installClaudeHooks("own");
    const text = read(main, FILE);
    assert.ok(text.startsWith(`${start},\r\n\t\t"WorktreeCreate"`) && text.endsWith(end), text);
    assert.doesNotMatch(text, /[^\r]\n/);
    assert.deepEqual(JSON.parse(text.slice(1)).hooks, { Stop: hook("é"), ...ours });
  });

  it("leaves alone a file that it cannot read, or that has another tool's hook", async () => {
    const { manager, main } = await makeProject();
    for (const [content, message] of [
      ['{\n"model": ', /line 2 is not JSON/],
      ['{"hooks": []}', /hooks does not have the form/],
      [Buffer.from('{"a": "é"}', "latin1"), /not saved as UTF-8/],
      [JSON.stringify({ hooks: { WorktreeRemove: hook("other") } }), /another WorktreeRemove/],
    ] as const) {
      write(main, { [FILE]: content });
      assert.throws(() => manager.agents.installClaudeHooks("own"), { message });
      assert.deepEqual(readFileSync(join(main, FILE)), Buffer.from(content));
    }
  });
});
