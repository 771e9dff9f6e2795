// A user who has the real agents, set up to talk to a stand-in model.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { temporaryFolder, write } from "../../support/sandbox";
import { cliPath } from "../../support/wtask";

/** The whole environment of a user with a new home folder, whose agents trust this repository. */
export function userEnvironment(main: string, modelUrl: string) {
  assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "Use npm run test:agents.");
  const home = temporaryFolder();
  write(home, {
    "bin/wtask": `#!/bin/sh\nexec "${process.execPath}" "${cliPath}" "$@"\n`,
    "tmp/.keep": "",
    ".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n",
    ".claude.json": JSON.stringify({
      hasCompletedOnboarding: true,
      hasSeenAutoDefaultNudge: true,
      projects: { [main]: { hasTrustDialogAccepted: true } },
    }),
    ".codex/config.toml": `model = "stand-in"
model_provider = "stand-in"
check_for_update_on_startup = false
# Each would wait ten seconds for a network that is not there.
analytics.enabled = false
features.plugins = false
[model_providers.stand-in]
name = "Stand-in"
base_url = "${modelUrl}/v1"
wire_api = "responses"
[sandbox_workspace_write]
exclude_slash_tmp = true
[projects."${main}"]
trust_level = "trusted"
`,
  });
  chmodSync(join(home, "bin/wtask"), 0o755);
  return {
    HOME: home,
    PATH: [join(home, "bin"), process.env.PATH].join(delimiter),
    TMPDIR: join(home, "tmp"),
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
    GIT_CONFIG_NOSYSTEM: "1",
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_AUTH_TOKEN: "stand-in",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
}

/** Runs a program with no terminal and no input. */
export async function run(env: NodeJS.ProcessEnv, cwd: string, ...[program, ...args]: string[]) {
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  const [[code], stdout, stderr] = await Promise.all([
    once(child, "close"),
    text(child.stdout),
    text(child.stderr),
  ]);
  return { code, stdout, stderr };
}
