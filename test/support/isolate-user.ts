// Loaded before every suite, so that no test reads or writes the developer's own git or wtask files.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const home = mkdtempSync(join(realpathSync.native(tmpdir()), "wtask-user-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));

writeFileSync(
  join(home, "gitconfig"),
  `[user]
  name = Test
  email = test@example.invalid
[init]
  defaultBranch = main
[protocol "file"]
  allow = always
[maintenance]
  auto = false
`,
);

// Only the tests that have a stand-in host may start gh or glab.
mkdirSync(join(home, "config", "wtask"), { recursive: true });
writeFileSync(join(home, "config", "wtask", "config.json"), '{"forge": false}');

Object.assign(process.env, {
  GIT_CONFIG_GLOBAL: join(home, "gitconfig"),
  GIT_CONFIG_NOSYSTEM: "1",
  XDG_CONFIG_HOME: join(home, "config"),
  XDG_STATE_HOME: join(home, "state"),
});
