import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import * as z from "zod/mini";
import { version } from "../../../package.json";
import { parseStored, shellWord } from "../shared";
import { exists, readTextIfPresent, writeAtomically } from "./files";
import { isInside, userFolder } from "./paths";

/** What a launcher says of itself, in its second line. */
const noteSchema = z.object({ version: z.string(), needs: z.array(z.string()) });

const HAS_NODE = `node -e 'process.exit(+(parseInt(process.versions.node) < 26))' </dev/null 2>/dev/null`;

/** Holds `wtask` for those who never ran npm. Its path outlives an update of the extension. */
export function launcherFolder(): string {
  return join(userFolder("state"), "bin");
}

/** All editors share the launcher, so one takes it over only if it is broken or of an older release. */
export function refreshLauncher(cliScript: string): string {
  const script = readTextIfPresent(join(launcherFolder(), "wtask")) ?? "";
  const note = parseStored(noteSchema, /^# (.*)/m.exec(script)?.[1] ?? null);
  const isGood =
    note?.needs.every(exists) && note.version.localeCompare(version, "en", { numeric: true }) >= 0;
  return isGood ? launcherFolder() : writeLauncher(cliScript);
}

/** Writes the scripts that run `cliScript` with the Node.js, or the editor, that runs us. */
export function writeLauncher(cliScript: string): string {
  const electron = "electron" in process.versions;
  const scripts: Record<string, string> = { wtask: shellScript(cliScript, electron) };
  if (process.platform === "win32") {
    scripts["wtask.cmd"] = batchScript([process.execPath, cliScript], electron);
  }
  const folder = launcherFolder();
  mkdirSync(folder, { recursive: true });
  for (const [name, script] of Object.entries(scripts)) {
    const file = join(folder, name);
    if (readTextIfPresent(file) !== script) writeAtomically(file, script, { mode: 0o755 });
  }
  return folder;
}

/** An editor's binary can go with an update, or be out of sight outside its sandbox. Then Node.js serves. */
function shellScript(cliScript: string, electron: boolean): string {
  const { APPDIR, APPIMAGE } = process.env;
  const image = APPDIR && APPIMAGE && isInside(APPDIR, process.execPath) ? APPIMAGE : null;
  const program = shellWord(process.execPath);
  const args = `${shellWord(cliScript)} "$@"`;
  const asNode = electron ? "ELECTRON_RUN_AS_NODE=1 " : "";
  return [
    "#!/bin/sh",
    `# ${JSON.stringify({ version, needs: [image ?? process.execPath, cliScript] })}`,
    ...(image ? [] : [`[ -x ${program} ] && ${asNode}exec ${program} ${args}`]),
    `${HAS_NODE} && exec node ${args}`,
    ...(image ? fromImage(image, relative(APPDIR ?? "", process.execPath), args) : []),
    'echo "wtask: start your editor once, or install Node.js 26 or later." >&2',
    "exit 127\n",
  ].join("\n");
}

/** An AppImage is mounted at a new path for each start. With this option it prints the path, and waits. */
function fromImage(image: string, program: string, args: string): string[] {
  return [
    `export APPIMAGE=${shellWord(image)}`,
    'pipe=$(mktemp -u) && mkfifo -m 600 "$pipe" || exit',
    '"$APPIMAGE" --appimage-mount >"$pipe" &',
    `trap "kill $! 2>/dev/null" EXIT`,
    "trap : HUP INT TERM",
    'read -r APPDIR <"$pipe"; rm -f "$pipe"; export APPDIR',
    `[ -z "$APPDIR" ] || { ELECTRON_RUN_AS_NODE=1 "$APPDIR"/${shellWord(program)} ${args}; exit; }`,
  ];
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
