import { existsSync } from "node:fs";
import { join } from "node:path";
import { holderOf } from "../../src/core/system/holder";
import { eventually, makeRepository, read } from "./sandbox";
import { wtask, wtaskJson } from "./wtask";

export const APP_FILES = {
  ".gitignore": "*.pid\n",
  "page.txt": "first",
  // With arguments it ignores PORT, as Vite does.
  "app.js": `const fs = require("fs");
    const [port = process.env.PORT, host] = process.argv.slice(2);
    const server = require("http").createServer((request, reply) => {
      if (request.url === "/crash") process.exit(7);
      if (request.url === "/flood") for (let n = 0; n < 3000; n++) console.log(n, "x".repeat(999));
      console.log("asked for " + request.url);
      reply.end(request.url === "/pid" ? String(process.pid) : fs.readFileSync("page.txt"));
    });
    // As esbuild does.
    process.stdin.on("end", () => process.exit()).resume();
    server.listen(Number(port), host, () =>
      console.log("\\x1b[32mLocal: http://localhost:\\x1b[1m" + server.address().port + "\\x1b[0m/"));`,
  // Leaves a process behind, in a session of its own, and notes its pid in NAME.pid.
  "leave.js": `const child = require("child_process").spawn(process.execPath,
      ["-e", "setTimeout(() => {}, 120000)"], { detached: true, stdio: "ignore" });
    require("fs").writeFileSync(process.argv[2] + ".pid", String(child.pid));
    child.unref();`,
};

const made: string[] = [];

/** An approved project with the worktree "one". */
export async function makeApp(settings: object) {
  const config = JSON.stringify({ disposable: ["*.pid"], ...settings });
  const main = makeRepository({ ...APP_FILES, ".wtask.json": config });
  made.push(main);
  await wtaskJson(main, "approve", "--yes");
  const { path } = await wtaskJson(main, "create", "one");
  return { main, path: path as string };
}

export async function stopApps(mains = made.splice(0)) {
  for (const main of mains) {
    const { worktrees } = await wtaskJson(main, "list");
    for (const it of worktrees) if (!it.main) await wtask(main, "stop", it.path);
  }
}

export async function page(url: string) {
  return (await fetch(url, { headers: { connection: "close" } })).text();
}

export async function leftPid(path: string, name: string) {
  const file = join(path, `${name}.pid`);
  return Number(await eventually(() => existsSync(file) && read(file)));
}

export function isAlive(pid: number) {
  return holderOf(pid) !== null;
}
