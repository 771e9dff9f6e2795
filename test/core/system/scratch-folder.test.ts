import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { makeScratchFolder } from "../../../src/core/system/scratch-folder";
import { temporaryFolder } from "../../support/sandbox";

describe("a scratch folder", () => {
  it("is deleted by the next process once its own has ended, and never before", () => {
    const script = `console.log(require(process.argv[1]).makeScratchFolder())`;
    const module = require.resolve("../../../src/core/system/scratch-folder");
    const makeElsewhere = (env = {}) =>
      execFileSync(process.execPath, ["-r", "tsx/cjs", "-e", script, module], {
        encoding: "utf8",
        env: { ...process.env, ...env },
      }).trim();

    const own = { TMPDIR: temporaryFolder(), TEMP: temporaryFolder() };
    const abandoned = makeElsewhere(own);
    assert.ok(existsSync(abandoned));
    makeElsewhere(own);
    assert.ok(!existsSync(abandoned));

    const inUse = makeScratchFolder();
    rmSync(makeElsewhere(), { recursive: true, force: true });
    assert.ok(existsSync(inUse));
    rmSync(inUse, { recursive: true });
  });
});
