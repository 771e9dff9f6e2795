import { downloadAndUnzipVSCode } from "@vscode/test-electron";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../project";
import { userCache } from "../user-cache";

/**
 * Whether to try desktop VS Code before code-server.
 * WTASK_EDITOR=desktop or WTASK_EDITOR=code-server leaves no choice.
 */
export function wantsDesktop(): boolean {
  const { WTASK_EDITOR, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
  if (WTASK_EDITOR === "desktop") return true;
  if (WTASK_EDITOR === "code-server") return false;
  if (WTASK_EDITOR) throw new Error(`WTASK_EDITOR is desktop or code-server, not ${WTASK_EDITOR}.`);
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
  download ??= downloadAndUnzipVSCode({ cachePath }).catch((error: unknown) => {
    const problem = `Could not download desktop VS Code: ${messageOf(error)}.`;
    if (process.env.WTASK_EDITOR) throw new Error(problem);
    console.error(`${problem} Using code-server.`);
    return undefined;
  });
  return download;
}
