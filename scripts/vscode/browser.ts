import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { chromium, type Browser } from "playwright-core";
import which from "which";

/** A headless Chromium that can reach nothing but loopback. */
export function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: findBrowser(),
    timeout: 180_000,
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

function findBrowser(): string {
  const installed = [
    "chromium",
    "google-chrome",
    "chromium-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  ]
    .map((name) => which.sync(name, { nothrow: true }))
    .find((path) => path !== null);
  return process.env.WTASK_BROWSER || installed || downloadBrowser();
}

function downloadBrowser(): string {
  const path = chromium.executablePath();
  if (!existsSync(path)) {
    const playwright = join(dirname(require.resolve("playwright-core/package.json")), "cli.js");
    spawnSync(process.execPath, [playwright, "install", "--no-shell", "chromium"], {
      stdio: "inherit",
    });
  }
  if (!existsSync(path)) {
    throw new Error(
      "No Chromium or Chrome is on PATH, and Playwright could not download one. " +
        "Install one, or set WTASK_BROWSER to its executable.",
    );
  }
  return path;
}
