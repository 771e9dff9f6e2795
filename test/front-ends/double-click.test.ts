import assert from "node:assert/strict";
import { forgetClicks, unlessRepeated } from "../../src/editor/ui/double-click";
import { eventually } from "../support/sandbox";

describe("the editor's guard against double clicks", () => {
  afterEach(forgetClicks);
  const call = (target: unknown, run: () => unknown = () => "ran") =>
    unlessRepeated({ command: "startAgent", target, isOnRow: target !== undefined }, run);
  const endless = () => new Promise(() => undefined);

  it("drops a click on the row that has moved under the pointer", async () => {
    assert.deepEqual(await Promise.all([call("#1"), call("#2")]), ["ran", undefined]);
  });

  it("lets the palette run a command again while it is at work, but not the same row", async () => {
    void call("#1", endless);
    void call(undefined, endless);
    await eventually(() => call(undefined));
    assert.equal(await call("#1"), undefined);
  });
});
