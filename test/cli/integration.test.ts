import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { lines, makeScenario } from "../core/integration/scenario";
import { cloneRepository, commit, git, makeRepository, read } from "../support/sandbox";
import { wtask, wtaskJson } from "../support/wtask";

describe("wtask's integration commands", () => {
  it("diff prints a patch that git applies, or the files", async () => {
    const { main, edited } = await makeScenario();
    await edited("one", { "a.txt": lines({ 2: "one" }), "b.bin": Buffer.from([0, 255]) });
    execFileSync("git", ["apply"], { cwd: main, input: (await wtask(main, "diff", "one")).stdout });
    assert.deepEqual([...readFileSync(join(main, "b.bin"))], [0, 255]);
    assert.equal(
      (await wtask(main, "diff", "one", "--name-status")).stdout,
      "modified  a.txt\nadded     b.bin\n",
    );
    assert.deepEqual(await wtaskJson(main, "diff", "one", main), { files: [] });
  });

  it("go from a conflict through integrate and update, with their exit codes", async () => {
    const { main, edited } = await makeScenario();
    await edited("one", { "a.txt": lines({ 2: "one" }) });
    await edited("two", { "a.txt": lines({ 2: "two" }) });
    assert.match((await wtask(main, "conflicts")).stdout, /one +two +a\.txt/);
    assert.equal((await wtask(main, "integrate", "one")).code, 3);
    assert.equal((await wtask(main, "integrate", "one", "--strategy", "octopus")).code, 2);

    const both = await wtask(main, "integrate", "one", "two", "--commit", "Work");
    assert.equal(both.code, 1);
    assert.match(
      both.stdout,
      /one was merged into main as \w+, not verified.*\ntwo was not merged/,
    );
    assert.match(both.stderr, /a\.txt\nhint: wtask update two/);
    const { error, integrations } = JSON.parse(
      (await wtask(main, "integrate", "two", "--json")).stdout,
    );
    assert.deepEqual(
      [error.code, error.files, integrations[0].outcome],
      ["integration_conflict", ["a.txt"], "failed"],
    );
    assert.equal((await wtask(main, "apply", "two")).code, 1);
    assert.match((await wtask(main, "update", "two")).stderr, /Resolve these conflicts/);
  });

  it("verify exits with 1 on a failure, and apply edits this checkout", async () => {
    const { main, edited, configure } = await makeScenario();
    await edited("one", { "b.txt": "b" });
    assert.match((await wtask(main, "verify", "one")).stdout, /was not verified/);
    configure({ verify: ["exit 7"] });
    assert.equal((await wtask(main, "verify", "one")).code, 1);
    assert.equal((await wtask(main, "apply", "one")).stdout, "added  b.txt\n");
    assert.equal(read(main, "b.txt"), "b");
  });

  it("push prints the address that opens a pull request", async () => {
    const remote = cloneRepository(makeRepository(), "--bare");
    const { main, edited } = await makeScenario({}, cloneRepository(remote));
    const head = commit(await edited("one"), { "b.txt": "b" });
    // The remote has a host's name, and git takes it to the local repository.
    const address = "https://github.example.invalid/team/app";
    git(main, "config", `url.${remote}.insteadOf`, address);
    git(main, "remote", "set-url", "origin", address);
    assert.equal(
      (await wtask(main, "push", "one")).stdout,
      `${address}/compare/main...wt/one?expand=1\n`,
    );
    assert.equal(git(remote, "rev-parse", "wt/one"), head);
  });
});
