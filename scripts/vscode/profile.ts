import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export type Settings = Record<string, unknown>;

const quietSettings: Settings = {
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  // Otherwise the extension host scans for ports every two seconds.
  "remote.autoForwardPorts": false,
  "remote.autoForwardPortsSource": "output",
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
};

/**
 * Makes a VS Code profile in the folder, apart from the developer's own.
 * Returns the arguments that select it, for the desktop build and code-server alike.
 */
export function makeProfile(folder: string, settings: Settings = {}): string[] {
  mkdirSync(join(folder, "data", "User"), { recursive: true });
  writeFileSync(
    join(folder, "data", "User", "settings.json"),
    JSON.stringify({ ...quietSettings, ...settings }, null, 2),
  );
  return [
    `--user-data-dir=${join(folder, "data")}`,
    `--extensions-dir=${join(folder, "extensions")}`,
  ];
}
