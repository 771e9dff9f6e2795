import assert from "node:assert/strict";
import { ESLint } from "eslint";
import tseslint from "typescript-eslint";
import { projectRoot } from "../../scripts/project";

describe("the lint of imports", () => {
  const eslint = new ESLint({
    cwd: projectRoot,
    overrideConfig: tseslint.configs.disableTypeChecked,
  });
  const faultsOf = async (filePath: string, line: string) => {
    const [{ messages }] = await eslint.lintText(line, { filePath: `src/${filePath}` });
    return messages
      .filter(({ ruleId }) => /layers|restricted-imports/.test(ruleId))
      .map(({ messageId }) => messageId);
  };

  const CASES = [
    ["core/removal/plan.ts", 'import { list } from "../model";', []],
    ["core/removal/trash/care.ts", 'import { list } from "../../model";', []],
    ["core/model/list.ts", 'import { remove } from "../removal";', ["upward"]],
    ["core/model/list.ts", 'import type { Verdict } from "../removal";', ["upward"]],
    ["core/model/list.ts", 'export type V = import("../removal").Verdict;', ["upward"]],
    ["core/model/list.ts", 'export { remove } from "../removal";', ["upward"]],
    ["core/model/list.ts", 'await import("../manager");', ["upward"]],
    ["core/model/list.ts", 'import { Session } from "../../cli/session";', ["upward"]],
    ["core/git/refs.ts", 'import { Store } from "../store";', ["upward"]],
    ["core/removal/plan.ts", 'import { list } from "../model/list";', ["inner"]],
    ["core/model/survey.ts", 'import { list } from "./list";', ["circle"]],
    ["core/novel/a.ts", 'import { list } from "../model";', ["unlisted"]],
    ["cli/main.ts", 'import { list } from "../core/model";', ["frontEnd"]],
    [
      "core/run/stop.ts",
      'import { spawn } from "node:child_process";',
      ["patternWithCustomMessage"],
    ],
  ] as const;
  for (const [file, line, faults] of CASES) {
    it(`${faults.length > 0 ? "refuses" : "allows"} in ${file}: ${line}`, async () => {
      assert.deepEqual(await faultsOf(file, line), faults);
    });
  }
});
