import assert from "node:assert/strict";
import { makeRepository, write } from "../support/sandbox";
import { wtask, wtaskJson } from "../support/wtask";

describe("wtask setup without commands", () => {
  it("calls a worktree ready only if it did something", async () => {
    const main = makeRepository();
    await wtaskJson(main, "create", "a");
    assert.match((await wtask(main, "setup", "a")).stdout, /^No setup commands are configured/);
    assert.equal((await wtaskJson(main, "setup", "a")).setup, null);

    write(main, { ".env": "A=1", ".worktreeinclude": ".env" });
    assert.equal((await wtask(main, "setup", "a")).stdout, "a is ready.\n");
  });
});
