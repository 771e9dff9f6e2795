import assert from "node:assert/strict";
import { parseInstall } from "../../../src/core/packages/install-command";
import { splitAtInstalls } from "../../../src/core/packages/joined-line";

describe("an install command", () => {
  it("is recognised with its folder", () => {
    const folders = {
      "npm ci --no-audit --omit dev": ".",
      yarn: ".",
      "cd web && npm ci": "web",
      "(cd ./apps/x/ && yarn install --frozen-lockfile)": "apps/x",
      'cd "my web" && uv sync --frozen --extra=cli': "my web",
      "npm ci --prefix web": "web",
      "cd apps && pnpm --dir=x i": "apps/x",
    };
    for (const [line, folder] of Object.entries(folders))
      assert.equal(parseInstall(line)?.folder, folder, line);
  });

  it("is nothing that does more, or works elsewhere", () => {
    const others = [
      ...["npm ci && createdb x", "npm ci; ls", "npm ci\nls", "npm install left-pad", "npm i -g"],
      ...["yarn build", "cd .. && npm ci", "cd $DIR && npm ci", 'cd "$DIR" && npm ci', "npm"],
      ...["npm ci --prefix /srv", "npm ci --prefix", "uv sync --upgrade", "constructor install"],
    ];
    for (const line of others) assert.equal(parseInstall(line), null, line);
  });
});

(process.platform === "win32" ? describe.skip : describe)("a joined line", () => {
  it("is split where that changes nothing", () => {
    const parts = {
      "npm ci && npm run build 2>&1 | tee log": ["npm ci", "npm run build 2>&1 | tee log"],
      "cd a && yarn && echo 'x && y'": ["cd a && yarn", "cd a && echo 'x && y'"],
      "cd a && npm ci && cd ../b && uv sync": ["cd a && npm ci", "cd 'b' && uv sync"],
      "(cd a && npm ci && make) && make": ["cd a && npm ci", "cd a && make", "make"],
      "corepack enable && pnpm i": ["corepack enable", "pnpm i"],
      "npm ci && . ./env && make": ["npm ci", ". ./env && make"],
    };
    for (const [line, expected] of Object.entries(parts))
      assert.deepEqual(splitAtInstalls(line), expected);
  });

  it("stays whole where the shell carries something over", () => {
    const lines = [
      ...["npm ci && a || b", "npm ci && a; b", "npm ci && a &", "npm ci && a\nb", "npm ci &&"],
      ...["export A=1 && npm ci", "A=1 && npm ci", "nvm use && npm ci", "cd $A && npm ci && a"],
      ...["a # && npm ci", "npm ci && echo 'a", "a $(b && npm ci && c)", "make && make test"],
    ];
    for (const line of lines) assert.deepEqual(splitAtInstalls(line), [line]);
  });
});
