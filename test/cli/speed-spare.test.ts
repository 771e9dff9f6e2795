import assert from "node:assert/strict";
import { git, eventually, makeRepository, temporaryFolder, write } from "../support/sandbox";
import { wtask, wtaskJson } from "../support/wtask";

describe("wtask spare", () => {
  it("prepares, shows and drops", async () => {
    const main = makeRepository();
    const { state, commit } = await wtaskJson(main, "spare", "prepare");
    assert.deepEqual([state, commit], ["ready", git(main, "rev-parse", "HEAD")]);
    assert.match((await wtask(main, "spare")).stdout, /takes 8\.2 kB in /);
    assert.equal((await wtaskJson(main, "spare", "drop")).state, "none");
  });

  it("is made again in the background after a creation", async () => {
    const main = makeRepository();
    write(main, { ".git/wtask/config.json": '{"spare": "always"}' });
    const { path } = await wtaskJson(main, "spare", "prepare");
    await wtaskJson(main, "create", "fix");
    await eventually(async () => {
      const next = await wtaskJson(main, "spare", "status");
      return next.state === "ready" && next.path !== path;
    });
  });

  it("explains a repository with no commit", async () => {
    const empty = temporaryFolder();
    git(empty, "init");
    const { code, stderr } = await wtask(empty, "spare", "prepare");
    assert.deepEqual([code, /no commit/.test(stderr)], [2, true]);
  });
});
