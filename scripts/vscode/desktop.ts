import { downloadAndUnzipVSCode } from "@vscode/test-electron";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../project";
import { userCache } from "../user-cache";

/**
 * Whether to try desktop VS Code before code-server.
 * WTASK_VSCODE=desktop or WTASK_VSCODE=code-server leaves no choice.
 */
export function wantsDesktop(): boolean {
  const { WTASK_VSCODE, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
  if (WTASK_VSCODE === "desktop") return true;
  if (WTASK_VSCODE === "code-server") return false;
  if (WTASK_VSCODE) throw new Error(`WTASK_VSCODE is desktop or code-server, not ${WTASK_VSCODE}.`);
  // In WSL, `code` is the Windows program, which takes no profile from here.
  if (WSL_DISTRO_NAME) return false;
  return process.platform !== "linux" || Boolean(DISPLAY || WAYLAND_DISPLAY);
}

let download: Promise<string | undefined> | undefined;

/** The executable of a downloaded desktop VS Code, or undefined where code-server must do. */
export async function getDesktop(): Promise<string | undefined> {
  if (!wantsDesktop()) return undefined;
  const cachePath = join(userCache, "desktop");
  mkdirSync(cachePath, { recursive: true });
  const version = process.env.WTASK_VSCODE_VERSION ?? "stable";
  download ??= downloadAndUnzipVSCode({ cachePath, version }).catch((error: unknown) => {
    const problem = `Could not download desktop VS Code: ${messageOf(error)}.`;
    if (process.env.WTASK_VSCODE) throw new Error(problem);
    console.error(`${problem} Using code-server.`);
    return undefined;
  });
  return download;
}
