// Runs these tests with the real agents on the PATH, where nothing but loopback can be reached.
// Arguments go to mocha.
import { execFileSync, spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { cachedFolder } from "../../scripts/user-cache";

const claude = "2.1.361";
const codex = "0.182.0";

async function install(folder: string) {
  console.error(`Fetching Claude Code ${claude} and Codex ${codex}. This happens once.`);
  const packages = [`@anthropic-ai/claude-code@${claude}`, `@openai/codex@${codex}`];
  const options = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"];
  execFileSync("npm", ["install", ...options, ...packages], { stdio: "inherit" });
  // It puts this system's binary in the place of a stub.
  const script = join(folder, "node_modules/@anthropic-ai/claude-code/install.cjs");
  execFileSync(process.execPath, [script], { stdio: "inherit" });
}

async function main() {
  if (process.platform !== "linux") throw new Error("These tests need Linux's namespaces.");
  const agents = await cachedFolder(`agents-claude-${claude}-codex-${codex}`, install);
  const PATH = [join(agents, "node_modules/.bin"), process.env.PATH].join(delimiter);
  const given = process.argv.slice(2);
  const mocha = given.some((it) => it.endsWith(".ts"))
    ? given
    : ["test/agents/*.test.ts", ...given];
  // Whatever an agent leaves running ends with the PID namespace. Bash stays, to reap orphans.
  const namespaces = ["--net", "--pid", "--mount-proc", "--kill-child"];
  if (process.getuid() !== 0) namespaces.push("--map-root-user");
  const inside = ["bash", "-c", 'ip link set lo up && "$@"; exit', "bash"];
  const { status, error } = spawnSync(
    "unshare",
    [...namespaces, ...inside, "node_modules/.bin/mocha", "--exit", ...mocha],
    { stdio: "inherit", env: { ...process.env, PATH } },
  );
  if (error) throw error;
  process.exitCode = status ?? 1;
}

void main();
