import assert from "node:assert/strict";
import { holderSchema, livenessOf, sharePids, thisProcess } from "../../../src/core/system/holder";

describe("a holder", () => {
  const mac = { host: "at-home", machine: "one", namespace: "darwin", pid: 1, started: "1" };

  it("is known by its machine, whatever the network calls that", () => {
    assert.ok(sharePids(holderSchema.parse({ ...mac, host: "at-work" }), mac));
    assert.ok(!sharePids(holderSchema.parse({ ...mac, machine: "other" }), mac));
  });

  it("is known by its host if it names no machine", () => {
    const stored = '{"host":"at-home","namespace":"darwin","pid":7,"started":"1700000000.5"}';
    const holder = holderSchema.parse(JSON.parse(stored));
    assert.ok(sharePids(holder, mac));
    assert.ok(!sharePids({ ...holder, host: "at-work" }, mac));
  });

  it("can be checked after this Mac's host name has changed", function () {
    if (process.platform !== "darwin") this.skip();
    const earlier = { ...thisProcess(), host: "on-another-network" };
    assert.equal(livenessOf(earlier), "live");
    assert.equal(livenessOf({ ...earlier, started: "1" }), "dead");
  });
});
