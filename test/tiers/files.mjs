import { globSync } from "node:fs";

export const slow = globSync([
  "test/core/{crash,whole,forge,packages,pulls,watching}/**/*.test.ts",
  "test/core/checkout/{lifecycle,linked-packages,same-as-git}.test.ts",
  "test/core/creation/remote-trouble.test.ts",
  "test/core/integration/landed-work.test.ts",
  "test/core/removal/{package-managers,replaceable,survival}.test.ts",
  "test/core/setup/{follow*,setup-installs}.test.ts",
  "test/core/tasks/blockers-landing.test.ts",
  "test/cli/{attempts,forge,permissions,servers,shell,stopping,work}.test.ts",
  "test/project/packaging.test.ts",
]).sort();

export const quick = globSync("test/{core,cli,mcp,front-ends,project}/**/*.test.ts")
  .filter((file) => !slow.includes(file))
  .sort();
