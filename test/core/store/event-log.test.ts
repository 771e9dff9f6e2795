import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { appendEvents, readEvents } from "../../../src/core/store/event-log";
import { makeProject } from "../../support/manager";
import { temporaryFolder } from "../../support/sandbox";

const event = (ts: number, more = {}) => ({
  event: "e",
  ts,
  worktree: null,
  task_id: null,
  ...more,
});

describe("the event log", () => {
  let file: string;
  beforeEach(() => void (file = join(temporaryFolder(), "events.jsonl")));

  it("gives the latest events oldest first, however lines fall across its chunks", () => {
    const sizes = fc.array(fc.oneof(fc.nat(40), fc.nat(60_000)), { maxLength: 12 });
    const property = fc.property(sizes, fc.integer({ min: 1, max: 14 }), (lengths, limit) => {
      const events = lengths.map((length, ts) => event(ts, { text: "登\n".repeat(length) }));
      writeFileSync(file, "");
      appendEvents(file, events);
      assert.deepEqual(readEvents(file, { limit }), { events: events.slice(-limit), torn: 0 });
    });
    return fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it("filters before it counts", () => {
    appendEvents(file, [
      event(1, { worktree: "a", task_id: 1 }),
      event(2, { task_id: 1 }),
      event(3),
    ]);
    const times = (query) => readEvents(file, { limit: 1, ...query }).events.map(({ ts }) => ts);
    assert.deepEqual(times({ worktree: "a" }), [1]);
    assert.deepEqual(times({ taskId: 1 }), [2]);
    assert.deepEqual(times({ limit: 0 }), []);
  });

  it("counts torn lines, which do not damage the next one", () => {
    appendFileSync(file, 'null\n{"event":"e","ts":1,"worktree":5}\n{"event":"cut');
    appendEvents(file, [event(2)]);
    assert.deepEqual(readEvents(file, { limit: 9 }), { events: [event(2)], torn: 3 });
  });

  it("reads a file saved with a BOM and CRLF", () => {
    writeFileSync(file, `\ufeff${JSON.stringify(event(1))}\r\n\r\n${JSON.stringify(event(2))}`);
    assert.deepEqual(readEvents(file, { limit: 9 }), { events: [event(1), event(2)], torn: 0 });
  });

  it("only warns when it cannot be written", async () => {
    const { main, manager, warnings } = await makeProject();
    mkdirSync(join(main, ".git", "wtask", "events.jsonl"), { recursive: true });
    await manager.tasks.add({ subject: "Stored" });
    assert.equal(manager.tasks.get(1).subject, "Stored");
    assert.match(warnings.join(), /event log could not be written/);
  });
});
