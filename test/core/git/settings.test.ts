import assert from "node:assert/strict";
import { join } from "node:path";
import { readGitSettings } from "../../../src/core/git/settings";
import { openRepository } from "../../../src/core/model/open-repository";
import {
  git,
  makeRepository,
  temporaryFolder,
  withEnvironment,
  write,
} from "../../support/sandbox";

describe("git's settings", () => {
  it("take the repository's format from its own file alone, as git does", async () => {
    const [main, home] = [makeRepository(), temporaryFolder()];
    git(main, "config", "extensions.worktreeConfig", "true");
    write(home, { config: "[extensions]\nrelativeWorktrees = true\n[user]\nname = Global\n" });
    const { values } = await withEnvironment(
      { GIT_CONFIG_GLOBAL: join(home, "config") },
      async () => readGitSettings(await openRepository(main, {})),
    );
    const keys = ["extensions.relativeworktrees", "extensions.worktreeconfig", "user.name"];
    assert.deepEqual(
      keys.map((key) => values.get(key)),
      [undefined, "true", "Global"],
    );
  });
});
