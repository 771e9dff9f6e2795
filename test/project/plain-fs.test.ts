import assert from "node:assert/strict";
import { dirname } from "node:path";
import { read } from "../support/sandbox";
import { cliPath } from "../support/wtask";

describe("under Electron, whose fs takes *.asar files for folders", () => {
  for (const bundle of ["extension.js", "cli.js", "cli-main.js", "mcp.js"]) {
    it(`${bundle} loads only original-fs`, () => {
      const guarded = /process\.versions\.electron\?require\("original-fs"\):require\("node:fs"\)/g;
      // The text of a program that the project's own Node runs is no part of the bundle's code.
      const embedded = '#!/usr/bin/env node\nconst fs = require("fs")';
      const rest = read(dirname(cliPath), bundle).replace(guarded, "").replace(embedded, "");
      assert.deepEqual(rest.match(/\(["'`](node:)?fs(\/promises)?["'`]\)/g), null);
    });
  }
});
