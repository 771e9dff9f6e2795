import { mkdirSync } from "node:fs";
import { join } from "node:path";
import manifest from "../package.json";

export const projectRoot = join(__dirname, "..");
export const cliPath = join(projectRoot, "dist", "cli.js");
export const vsixName = `${manifest.name}-${manifest.version}.vsix`;
export const vsixPath = join(projectRoot, vsixName);

/** A folder in this checkout's ignored `.cache`, made if it is missing. */
export function checkoutCache(...path: string[]): string {
  const folder = join(projectRoot, ".cache", ...path);
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** Runs a script's main function. A failure is printed as one message, with exit code 1. */
export function runScript(main: () => Promise<void>): void {
  main().catch((error: unknown) => {
    console.error(messageOf(error));
    process.exit(1);
  });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}
