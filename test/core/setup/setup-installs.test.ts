import assert from "node:assert/strict";
import { findSetupInstalls } from "../../../src/core/setup/setup-installs";
import { temporaryFolder, write } from "../../support/sandbox";

const SAME = Symbol("the whole command");
const [NPM, WEB] = ["package-lock.json", "web/pnpm-lock.yaml"];

const INSTALLS: [command: string, locks: string[], alone: string | null | typeof SAME][] = [
  ["npm ci", [NPM], SAME],
  ["CI=1 npm install --no-audit", [NPM], SAME],
  ["yarn", ["yarn.lock"], SAME],
  ["yarn --frozen-lockfile", ["yarn.lock"], SAME],
  ["pnpm -C web install", [WEB], SAME],
  ["cd web/member && corepack pnpm i", [WEB], SAME],
  ["(cd web && pnpm install) && npm ci", [WEB, NPM], SAME],
  ["uv sync --directory python", ["python/uv.lock"], SAME],
  [".venv/bin/pip install -r requirements.txt", ["requirements.txt"], SAME],
  ["bundle install", ["Gemfile.lock"], SAME],
  ["npm ci && createdb $WTASK_NAME", [NPM], "npm ci"],
  ["createdb x\ncd web\npnpm install", [WEB], "cd web && pnpm install"],
  ["source ./make-database.sh && npm ci", [NPM], null],
  ["if true; then npm ci; createdb x; fi", [NPM], null],
  ["npm ci || createdb x", [NPM], null],
  ['sh -c "createdb x; npm ci "', [NPM], null],
];

describe("the installs among setup's commands", () => {
  let top: string;
  before(() => {
    top = temporaryFolder();
    const files = [NPM, WEB, "yarn.lock", "python/uv.lock", "requirements.txt", "Gemfile.lock"];
    write(top, Object.fromEntries([...files, "web/member/x"].map((file) => [file, ""])));
  });

  for (const [command, locks, alone] of INSTALLS) {
    it(`reads ${JSON.stringify(command)}`, () => {
      assert.deepEqual(findSetupInstalls(top, [command]), [
        { command, locks, alone: alone === SAME ? command : alone },
      ]);
    });
  }

  it("takes no other command for one", () => {
    const others = [
      ...["createdb x", "npm run install", "npm install -g x", "yarn db:create", "echo npm ci"],
      ...["yarn --silent db:create", "yarn --cwd web seed", "npx playwright install"],
      ...["yarn playwright install", "pnpm husky install", "bundle exec rake install"],
      ...["uv run sync", "bun install", "cd .. && npm ci"],
    ];
    assert.deepEqual(findSetupInstalls(top, others), []);
  });
});
