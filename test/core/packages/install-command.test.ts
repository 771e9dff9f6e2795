import assert from "node:assert/strict";
import { parseInstall } from "../../../src/core/packages/install-command";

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
