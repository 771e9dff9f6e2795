import assert from "node:assert/strict";
import { issueTicket } from "../../src/core/system/one-time-ticket";
import { passArguments } from "../../src/core/system/passed-arguments";
import { makeRepository } from "../support/sandbox";
import { startWtask, wtaskJson } from "../support/wtask";

describe("the command of an editor's terminal", () => {
  it("does not run again when the editor restores the terminal", async () => {
    const main = makeRepository();
    const env = { ...process.env, ...passArguments(["task", "add", "Once"]), ...issueTicket() };
    for (let start = 0; start < 2; start++)
      assert.equal((await startWtask(main, [], { env }).finished).code, 0);
    assert.equal((await wtaskJson(main, "task", "list")).tasks.length, 1);
  });
});
