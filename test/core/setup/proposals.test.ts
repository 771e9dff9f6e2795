import assert from "node:assert/strict";
import { makeProject } from "../../support/manager";
import { read, write } from "../../support/sandbox";

const dev = (script: string) => JSON.stringify({ scripts: { dev: script } });

async function proposalFor(tracked: Record<string, string>, ignored: Record<string, string> = {}) {
  const { main, manager } = await makeProject({
    ".gitignore": ".env*\nnode_modules/\n",
    ...tracked,
  });
  write(main, ignored);
  return { main, setup: manager.setup, found: await manager.setup.suggest() };
}

describe("what is proposed", () => {
  it("installs in subfolders, but not in workspaces, examples or fixtures", async () => {
    const { found, setup } = await proposalFor({
      "package.json": '{"workspaces": ["./packages/*", "!packages/own"]}',
      "package-lock.json": "",
      "packages/a/package-lock.json": "",
      "packages/own/pnpm-lock.yaml": "",
      "packages/own/pnpm-workspace.yaml": "packages:\n  - 'apps/*'\n",
      "packages/own/apps/yarn.lock": "",
      "apps/my x/yarn.lock": "",
      "examples/a/package-lock.json": "",
      "test/fixtures/uv.lock": "",
      "$(odd)/uv.lock": "",
      "go.sum": "",
      "tools/go.sum": "",
    });
    assert.deepEqual(found.setup, [
      "npm ci",
      "go mod download",
      'cd "apps/my x" && yarn install --frozen-lockfile',
      "cd packages/own && pnpm install --frozen-lockfile",
      "cd packages/own/apps && yarn install --frozen-lockfile",
    ]);
    assert.equal(setup.describeSuggestion(found).question, "Run 5 installs in new worktrees?");
  });

  it("of many folders, installs those that the main checkout has installed", async () => {
    const locks = Object.fromEntries([..."abcde"].map((it) => [`${it}/package-lock.json`, ""]));
    const { found } = await proposalFor(locks, { "c/node_modules/p": "" });
    assert.deepEqual(found.setup, ["cd c && npm ci"]);
  });

  it("moves the app's ports and the addresses that name them, and nothing else", async () => {
    const { found } = await proposalFor(
      { "package.json": dev("turbo dev"), "pnpm-lock.yaml": "", "web/a": "" },
      {
        ".env": [
          ...[
            "\ufeffPORT=2999",
            "A stray line",
            '  export API_PORT = "3001" # Ours',
            "DB_PORT=5432",
          ],
          ...[
            "ADMIN_HOST=example.com",
            "ADMIN_PORT=8443",
            "DATABASE_URL=postgres://localhost:5432/a",
          ],
          ...["HOOK=http://localhost:3001/?key=secret", "# WEB_PORT=4000"],
          "ORIGINS=http://localhost:3000, http://localhost:9000",
        ].join("\r\n"),
        ".env.local": "PORT=3000",
        "web/.env": "VITE_API='http://127.0.0.1:3001/api/v1'",
      },
    );
    assert.deepEqual(found.serve, { web: "pnpm run dev" });
    assert.deepEqual(found.env, {
      PORT: "${port}",
      API_PORT: "${port+1}",
      ORIGINS: "http://localhost:${port},http://localhost:9000",
      VITE_API: "http://127.0.0.1:${port+1}/api/v1",
    });
  });

  it("gives each folder's server its own port, and leads the others there", async () => {
    const { found } = await proposalFor(
      {
        "api/package.json": dev("node ."),
        "api/yarn.lock": "",
        "web/package.json": dev("next"),
        "web/package-lock.json": "",
      },
      {
        "api/.env": "PORT=4000\nSITE=http://localhost:3000",
        "web/.env": "PORT=3000\nAPI=http://localhost:4000",
      },
    );
    assert.deepEqual(found.serve, { api: "cd api && yarn run dev", web: "cd web && npm run dev" });
    assert.deepEqual(found.env, {
      SITE: "http://localhost:${port+1}",
      API: "http://localhost:${port}",
    });
  });

  it("goes to the team approved, without the user's own variables", async () => {
    const { main, setup, found } = await proposalFor(
      { "package.json": dev("vite") },
      { ".env": "PORT=3000" },
    );
    await setup.answerSuggestion({ ...found, env: { ...found.env, TOKEN: "secret" } });
    await setup.init();
    assert.deepEqual(JSON.parse(read(main, ".wtask.json")), {
      include: ["/.env"],
      serve: { web: "npm run dev" },
      env: { PORT: "${port}" },
    });
    assert.deepEqual([setup.pendingApproval(), setup.readConfig().env.TOKEN], [null, "secret"]);
  });
});
