import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { canonical, isInside, samePath } from "../../../src/core/system/paths";
import { itOnWindows, temporaryFolder } from "../../support/sandbox";

describe("paths", () => {
  it("are the same with a composed accent and a separate one only on macOS", () => {
    const [fromGit, fromDisk] = ["caf\u00e9", "cafe\u0301"].map((name) => join("/", name));
    const same = process.platform === "darwin";
    assert.equal(samePath(fromGit, fromDisk), same);
    assert.equal(isInside(fromGit, join(fromDisk, "src")), same);
  });

  itOnWindows("ignore letter case and the kind of slash, but not the drive", () => {
    const folder = join(temporaryFolder(), "App");
    mkdirSync(folder);
    assert.equal(canonical(`${folder.toLowerCase()}/New`), join(folder, "New"));
    assert.ok(samePath("c:\\App\\src", "C:\\app\\SRC") && isInside("c:\\App", "C:\\app\\src"));
    assert.ok(!isInside("C:\\app", "D:\\app\\src"));
  });
});
