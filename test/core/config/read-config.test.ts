import assert from "node:assert/strict";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { configJsonSchema } from "../../../src/core/config/json-schema";
import { makeProject, openManager } from "../../support/manager";
import {
  commit,
  itOnUnix,
  read,
  temporaryFolder,
  withEnvironment,
  write,
} from "../../support/sandbox";

describe("the configuration", () => {
  let project: Awaited<ReturnType<typeof makeProject>>;
  let setup: typeof project.manager.setup;
  beforeEach(async () => {
    project = await makeProject();
    ({ setup } = project.manager);
  });
  const team = (content: string | Buffer | object) =>
    write(project.main, {
      ".wtask.json":
        typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    });
  const approveAll = () => setup.approve(setup.pendingApproval());

  it("has defaults, and reading it creates nothing", () => {
    assert.equal(setup.readConfig().branchPrefix, "wt/");
    assert.equal(setup.pendingApproval(), null);
    assert.ok(!existsSync(join(project.main, ".git", "wtask")));
  });

  it("lets the later file win, but adds up variables and disposable paths", async () => {
    const XDG_CONFIG_HOME = temporaryFolder();
    const user = {
      base: "fresh",
      target: "a",
      branchPrefix: "me/",
      disposable: ["a/"],
      env: { A: "1", B: "1" },
    };
    write(XDG_CONFIG_HOME, { "wtask/config.json": JSON.stringify(user) });
    team({ target: "b", branchPrefix: "team/", disposable: ["b/"], env: { B: "2" } });
    await approveAll();
    await setup.updatePrivateConfig({ branchPrefix: "", disposable: ["c/"] });
    await setup.updatePrivateConfig({ disposable: ["d/"] });
    const config = await withEnvironment({ XDG_CONFIG_HOME }, async () => setup.readConfig());
    assert.deepEqual(
      [config.base, config.target, config.branchPrefix, config.env],
      ["fresh", "b", "", { A: "1", B: "2" }],
    );
    assert.deepEqual(
      [config.disposable[0], ...config.disposable.slice(-4)],
      ["node_modules/", "a/", "b/", "c/", "d/"],
    );
  });

  it("reads files as editors save them", () => {
    team('\ufeff// Ours\r\n\r\n{\r\n\t"sparse": ["./apps\\\\web/",], /* why */\r\n}\r\n');
    assert.deepEqual(setup.readConfig().sparse, ["apps/web"]);
    for (const empty of ["", "\n", "// Nothing yet"]) {
      team(empty);
      assert.deepEqual(setup.readConfig().sparse, []);
    }
  });

  it("names the file, the place and the cause of a fault", () => {
    const faults: [string | Buffer, RegExp][] = [
      ['{\r\n  "setpu": []}', /:2:3: There is no setting "setpu". Did you mean "setup"\?/],
      ['{"setup": "npm ci"}', /:1:11: "setup" must be a list/],
      ['{"setup": ["a", 3]}', /:1:17: "setup.1" must be text/],
      ['{"setup": [], "setup": []}', /:1:15: "setup" is given twice/],
      ['{"setup": [] "base": "x"}', /:1:14: This is not valid JSON \(comma expected\)/],
      ['{"spare": "yes"}', /one of auto, always, never/],
      ['{"trashDays": -1}', /must not be negative/],
      ['{"env": {"A B": ""}}', /:1:10: .*letters, digits/],
      ['{"env": {"A": "${prot}"}}', /\$\{prot\} is none of/],
      ['{"env": {"A": "${port+10}"}}', /\$\{port\+10\} is none of/],
      ['{"root": "$HOME/trees"}', /:1:10: In "root", only \$\{repo\}/],
      ['{"root": "trees/${name}"}', /In "root", only/],
      ['{"root": "%USERPROFILE%/trees"}', /In "root", only/],
      ['{"root": "work\\trees"}', /double each backslash/],
      ["[]", /must hold one object/],
      ["[".repeat(100_000), /nested too deeply/],
      [Buffer.from("\ufeff{}", "utf16le"), /not UTF-8/],
      [" ".repeat(1_000_001), /larger than/],
    ];
    for (const [content, message] of faults) {
      team(content);
      assert.throws(() => setup.readConfig(), { code: "invalid_config", message });
      assert.throws(() => setup.readConfig(), /\.wtask\.json:/);
    }
  });

  it("keeps a repository's folders and root inside it", () => {
    for (const folder of ["..", "a/../..", "/etc", "C:\\x", ".", ".git/hooks", "a/.GIT"]) {
      team({ symlink: [folder] });
      assert.throws(() => setup.readConfig(), /must be a path in the repository/, folder);
    }
    for (const root of ["..", "~/x", ".", ".git/x", "../other"]) {
      team({ root });
      assert.throws(() => setup.readConfig(), /:1:9: .*"root" must be/, root);
    }
    for (const root of [".trees", "../${repo}.worktrees"]) {
      team({ root });
      assert.equal(setup.readConfig().root, root);
    }
  });

  itOnUnix("follows no link out of the repository", () => {
    const outside = temporaryFolder();
    symlinkSync(outside, join(project.main, "trees"));
    team({ root: "trees/x" });
    assert.throws(() => setup.readConfig(), /"root" must be/);
    write(outside, { "settings.json": '{"worktree": {"baseRef": "fresh"}}' });
    symlinkSync(outside, join(project.main, ".claude"));
    team({});
    assert.equal(setup.readConfig().base, "head");
    assert.match(project.warnings.join(), /leads out of the repository/);
  });

  it("comes from the main checkout, never from a worktree's branch", async () => {
    const { path } = await project.manager.worktrees.create({ name: "a" });
    commit(path, { ".wtask.json": '{"target": "theirs"}' });
    assert.equal((await openManager(path)).manager.setup.readConfig().target, undefined);
  });

  it("keeps the comments of the private file", async () => {
    write(project.main, { ".git/wtask/config.json": '{\n  // Mine\n  "base": "fresh",\n}\n' });
    await setup.updatePrivateConfig({ setup: ["make"] });
    assert.match(read(setup.privateConfigFile()), /\/\/ Mine/);
    assert.deepEqual([setup.readConfig().base, setup.readConfig().setup], ["fresh", ["make"]]);
  });

  it("has a JSON schema that knows the same keys", () => {
    const { properties, additionalProperties } = JSON.parse(JSON.stringify(configJsonSchema()));
    assert.equal(additionalProperties, false);
    assert.deepEqual(properties.spare.enum, ["auto", "always", "never"]);
    for (const key of Object.keys(setup.readConfig())) assert.ok(properties[key].description, key);
  });

  describe("approval", () => {
    const guarded = {
      setup: ["a"],
      teardown: ["b"],
      verify: ["c"],
      env: { A: "1" },
      agents: { x: ["x"] },
      disposable: ["*"],
      sweepAfterDays: 0,
      trashDays: 0,
    };

    it("is needed for all that can run code or lose data", async () => {
      const before = setup.readConfig();
      team(guarded);
      assert.deepEqual(setup.readConfig(), before);
      assert.deepEqual(setup.pendingApproval().settings, guarded);
      await approveAll();
      assert.deepEqual([setup.pendingApproval(), setup.readConfig().trashDays], [null, 0]);
    });

    it("covers only what was shown", async () => {
      team({ setup: ["shown"] });
      const shown = setup.pendingApproval();
      team({ setup: ["swapped"] });
      await setup.approve(shown);
      assert.deepEqual(setup.readConfig().setup, ["shown"]);
      assert.deepEqual(setup.pendingApproval().settings, { setup: ["swapped"] });
    });

    it("holds for commands when their variables change, and never shortens an age", async () => {
      team({ setup: ["reset"], env: { DB: "a" }, trashDays: 90 });
      await approveAll();
      team({ setup: ["reset"], env: { DB: "b" }, trashDays: 1 });
      assert.deepEqual([setup.readConfig().setup, setup.readConfig().trashDays], [["reset"], 90]);
    });

    it("is not asked for what the user has replaced", async () => {
      team({ setup: ["theirs"] });
      await setup.updatePrivateConfig({ setup: ["mine"] });
      assert.deepEqual([setup.pendingApproval(), setup.readConfig().setup], [null, ["mine"]]);
    });

    it("covers other tools' settings, which apply where ours are silent", async () => {
      write(project.main, {
        ".claude/settings.json":
          '{"model": "x", "worktree": {"baseRef": "fresh", "sparsePaths": ["a"]}}',
        ".claude/settings.local.json": '{"worktree": {"symlinkDirectories": ["cache"]}}',
        ".cursor/worktrees.json": '{"setup-worktree": ["npm ci"]}',
      });
      team({ sparse: ["b"] });
      const config = setup.readConfig();
      assert.deepEqual(
        [config.base, config.sparse, config.symlink, config.setup],
        ["fresh", ["b"], ["cache"], []],
      );
      await approveAll();
      assert.deepEqual(setup.readConfig().setup, ["npm ci"]);
    });
  });
});
