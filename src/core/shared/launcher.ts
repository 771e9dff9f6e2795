import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { readTextIfPresent, writeAtomically } from "./files";
import { userFolder } from "./paths";
import { shellWord } from "./text";

/** Holds `wtask` for those who never ran npm. Its path outlives an update of the extension. */
export function launcherFolder(): string {
  return join(userFolder("state"), "bin");
}

/** Writes the scripts that run `cliScript` with the Node.js, or the editor, that runs us. */
export function writeLauncher(cliScript: string): string {
  const words = [process.execPath, cliScript];
  const electron = "electron" in process.versions;
  const scripts: Record<string, string> = {
    wtask: [
      "#!/bin/sh\n",
      electron ? "ELECTRON_RUN_AS_NODE=1 " : "",
      `exec ${words.map(shellWord).join(" ")} "$@"\n`,
    ].join(""),
  };
  if (process.platform === "win32") scripts["wtask.cmd"] = batchScript(words, electron);
  const folder = launcherFolder();
  mkdirSync(folder, { recursive: true });
  for (const [name, script] of Object.entries(scripts)) {
    const file = join(folder, name);
    if (readTextIfPresent(file) !== script) writeAtomically(file, script, { mode: 0o755 });
  }
  return folder;
}

function batchScript(words: readonly string[], electron: boolean): string {
  const command = words.map(quoteForBatch).join(" ");
  const lines = ["setlocal DisableDelayedExpansion"];
  if (electron) lines.push("set ELECTRON_RUN_AS_NODE=1");
  if (/^[ -~]*$/.test(command)) lines.push(`${command} %*`);
  else {
    // cmd.exe reads each line in the console's code page. chcp would swallow our input.
    lines.push(
      `for /f "tokens=2 delims=:." %%p in ('chcp ^<nul') do @set WTASK_CODE_PAGE=%%p`,
      "chcp 65001 <nul >nul",
      `set WTASK_COMMAND=${command}`,
      "chcp %WTASK_CODE_PAGE% <nul >nul",
      "%WTASK_COMMAND% %*",
    );
  }
  return lines.map((line) => `@${line}\r\n`).join("");
}

/** A batch file is not read as UTF-8, so the user's folder, with any accents, goes by its variable. */
function quoteForBatch(path: string): string {
  const home = process.env.USERPROFILE;
  const inHome = home !== undefined && path.toLowerCase().startsWith(home.toLowerCase());
  const rest = path.slice(inHome ? home.length : 0).replaceAll("%", "%%");
  return `"${inHome ? "%USERPROFILE%" : ""}${rest}"`;
}
