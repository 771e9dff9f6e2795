import { join } from "node:path";
import * as z from "zod/mini";
import type { Repository } from "../repository";
import { parseStored } from "../shared";
import { exists, readTextIfPresent } from "../system";
import { usableWorktree } from "./review";

/** The file that shows a tool is in use, and how that tool runs the tests. The first match counts. */
const SCRIPT_RUNNERS = {
  "pnpm-lock.yaml": "pnpm test",
  "bun.lock": "bun run test",
  "yarn.lock": "yarn test",
  "package.json": "npm test",
};
const OTHER_RUNNERS = {
  "Cargo.toml": "cargo test",
  "go.mod": "go test ./...",
  "uv.lock": "uv run pytest",
  "poetry.lock": "poetry run pytest",
};

const withTestScript = z.object({ scripts: z.object({ test: z.string() }) });

/** The command that probably runs a worktree's tests, to offer as `verify`. */
export async function suggestVerify(repo: Repository, name: string): Promise<string | null> {
  const { path } = await usableWorktree(repo, name);
  const hasScript = parseStored(withTestScript, readTextIfPresent(join(path, "package.json")));
  const runners = Object.entries(hasScript ? SCRIPT_RUNNERS : OTHER_RUNNERS);
  return runners.find(([file]) => exists(join(path, file)))?.[1] ?? null;
}
