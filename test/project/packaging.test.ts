import { listFiles, PackageManager } from "@vscode/vsce";
import { readZip } from "@vscode/vsce/out/zip";
import { spawnSync } from "cross-spawn";
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import manifest from "../../package.json";
import { projectRoot, vsixName } from "../../scripts/project";
import {
  commit,
  git,
  makeRepository,
  read,
  temporaryFolder,
  withEnvironment,
  write,
} from "../support/sandbox";

describe("packaging", function () {
  this.timeout(15 * 60_000);

  // Packaging rebuilds dist/, which other tests are running from, so it happens in a copy.
  let source: string;
  before(() => {
    source = temporaryFolder();
    const listed = git(projectRoot, "ls-files", "-z", "-co", "--exclude-standard").split("\0");
    for (const file of listed.filter((file) => file && fs.existsSync(join(projectRoot, file)))) {
      fs.cpSync(join(projectRoot, file), join(source, file));
    }
    git(source, "init");
    commit(source, {});
    fs.symlinkSync(join(projectRoot, "node_modules"), join(source, "node_modules"), "junction");
    write(source, { ".env": "TOKEN=secret\n" });
  });

  describe("the .vsix", () => {
    let files: string[];
    before(async () => {
      run(source, "npm", "run", "package");
      files = await listFiles({ cwd: source, packageManager: PackageManager.None });
    });

    it("is under 1.5 MB", () => {
      const { size } = fs.statSync(join(source, vsixName));
      assert.ok(size < 1_500_000, `${size} bytes`);
    });

    it("holds only what runs", () => {
      const expected =
        /^((dist|l10n)\/[\w.-]+\.(js|css|json|txt)|media\/.+|package[\w.-]*\.json|(README|CHANGELOG)\.md|LICENSE)$/;
      assert.deepEqual(
        files.filter((file) => !expected.test(file)),
        [],
      );
    });

    it("holds every file that the manifest names", () => {
      const named = JSON.stringify(manifest).match(/(?<="(\.\/)?)(dist|media|l10n)\/[^"]+/g);
      assert.deepEqual(
        named.filter((file) => !files.includes(file)),
        [],
      );
    });

    it("holds the task board's page", () => {
      assert.ok(files.includes("dist/board.js") && files.includes("dist/board.css"));
    });

    it("carries the licences of the bundled packages", () => {
      assert.ok(files.includes("dist/ThirdPartyNotices.txt"));
      assertNotices(source);
    });

    it("has a page with no broken picture or link, whether or not it has an address", async () => {
      const linksWhenBuiltAt = async (repository: string) => {
        const github = {
          GITHUB_SERVER_URL: "https://example.com",
          GITHUB_REPOSITORY: repository,
          GITHUB_SHA: "abc",
        };
        await withEnvironment(github, async () => run(source, "npm", "run", "package"));
        const pages = await readZip(join(source, vsixName), (name) => name.endsWith("/readme.md"));
        const page = [...pages.values()].join();
        assert.match(page, /It never loses work/);
        return page.match(/(?<=\]\()[^)]+/g) ?? [];
      };
      assert.deepEqual(await linksWhenBuiltAt(""), []);

      const links = await linksWhenBuiltAt("team/app");
      assert.ok(links.includes("https://example.com/team/app/raw/abc/docs/images/hotfix.gif"));
      for (const link of links) {
        const file = link.replace(/^https:\/\/example.com\/team\/app\/(raw|blob)\/abc\//, "");
        assert.ok(file !== link && fs.existsSync(join(source, file)), link);
      }
    });
  });

  describe("wtask", () => {
    it("works when installed from npm pack's tarball", () => {
      const destination = temporaryFolder();
      run(source, "npm", "pack", "--pack-destination", destination);
      assertInstalls(join(destination, fs.readdirSync(destination)[0]));
    });

    it("works when installed from a git URL", () => {
      assertInstalls(`git+${pathToFileURL(source).href}`);
    });
  });
});

function assertInstalls(specifier: string) {
  const user = temporaryFolder();
  write(user, { "package.json": "{}" });
  run(user, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", specifier);
  const installed = join(user, "node_modules", manifest.name);
  assert.deepEqual(
    fs.readdirSync(installed).filter((name) => !/^(dist|package\.json|LICENSE|.*\.md)$/.test(name)),
    [],
  );
  assertNotices(installed);

  const wtask = join(user, "node_modules", ".bin", "wtask");
  const main = makeRepository();
  assert.equal(run(main, wtask, "--version").trim(), manifest.version);
  const { path } = JSON.parse(run(main, wtask, "create", "first", "--json"));
  assert.equal(git(path, "branch", "--show-current"), "wt/first");

  const initialize = {
    jsonrpc: "2.0",
    id: 1,
    method: "initialize",
    params: {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "test", version: "1" },
    },
  };
  const server = spawnSync(wtask, ["mcp"], {
    cwd: main,
    input: `${JSON.stringify(initialize)}\n`,
    encoding: "utf8",
    timeout: 60_000,
  });
  assert.match(server.stdout, /"serverInfo"/, server.stderr);
}

function assertNotices(root: string) {
  const notices = read(root, "dist", "ThirdPartyNotices.txt");
  assert.match(notices, /^simple-git \d/m);
  assert.match(notices, /^commander \d[^]*Permission is hereby granted/m);
}

function run(cwd: string, command: string, ...args: string[]) {
  const { status, stdout, stderr, error } = spawnSync(command, args, { cwd, encoding: "utf8" });
  assert.equal(status, 0, `${command} ${args.join(" ")}\n${error ?? ""}${stdout}${stderr}`);
  return stdout;
}
