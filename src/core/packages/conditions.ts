import { realpathSync, statSync } from "node:fs";
import { homedir, release } from "node:os";
import { basename, dirname, join, parse } from "node:path";
import { digest } from "../shared";
import { exists, findProgram, ifPresent, isInside, listIfPresent, runProcess } from "../system";
import { digestOfInputs } from "./inputs";
import type { Install } from "./install-command";
import { textOf, type Project } from "./project";
import { foldersAbove } from "./workspace";

export type Environment = Record<string, string>;

/** One install in one checkout. */
export interface Job {
  top: string;
  install: Install;
  project: Project;
  /** All that the command would get. */
  environment: Environment;
}

const DECISIVE_VARIABLES =
  /^(p?npm_config_|yarn_|pnpm_|corepack_|uv_|pyenv_version|conda_prefix|node_(env|options)$|(cc|cxx|(c|cxx|cpp|ld)flags)$)|skip|_binary|_mirror|_download/i;
/** What a package manager tells its scripts about itself, when one of those has started us. */
const INCIDENTAL_VARIABLES =
  /^(npm_config_(user_agent|local_prefix|global_prefix|prefix|init_module|npm_version|node_gyp|noproxy|loglevel|argv|globalconfig|userconfig)|pnpm_script_src_dir|uv_run_recursion_depth)$/i;

/** Settings that move the packages, copy the project's sources into them or replace the shell. */
const UNUSUAL_SETTINGS =
  /^[\s"'-]*(?:install\.)?(?:p?npm_config_|yarn_)?(virtual.?store.?dir|modules.?(dir|folder)|lockfile.?dir|enable.?global.?virtual.?store|script.?shell|shell.?emulator|install.?links|(global.?)?pnpmfile|git.?branch.?lockfile|node.?linker\W+pnp|uv_(project|working_dir\w*|project_environment|config_file)|link.?mode\W+symlink|uv_link_mode=symlink)\b(?![-_])/im;
const SETTINGS_FILE = /[\\/](\.npmrc|\.yarnrc|pnpm-workspace\.yaml|uv\.toml|pyproject\.toml)$/;
/** Scripts and JSON would need these escaped. */
const UNUSUAL_PATH = /["'`$\\:\p{Cc}]/u;

/** Two installs with one key give the same packages. Null where that cannot be told. */
export async function keyOf(job: Job): Promise<string | null> {
  const { top, install, project, environment } = job;
  // On Windows, commands are binaries and links are absolute.
  if (process.platform === "win32" || !project.isPredictable || UNUSUAL_PATH.test(top)) return null;
  const settings = settingsOf(job);
  const own = project.inputs.filter((file) => SETTINGS_FILE.test(file)).map(textOf);
  if ([...settings, ...own].some((text) => UNUSUAL_SETTINGS.test(text))) return null;
  const names = install.tool === "uv" ? ["uv"] : ["node", install.tool];
  const programs = await Promise.all(names.map((name) => describeProgram(name, job)));
  if (programs.includes(null)) return null;
  const manifest = install.tool === "uv" ? "pyproject.toml" : "package.json";
  const { mode, uid, gid } = statSync(join(top, install.folder, manifest));
  const conditions = [
    install.line,
    digestOfInputs(top, project),
    project.programs.map(exists),
    settings,
    programs,
    install.tool === "uv" && describePythons(job),
    [process.platform, process.arch, release(), textOf("/etc/os-release"), environment.HOME],
    // A file that git has just written shows the umask and the user.
    [mode, uid, gid],
  ];
  return digest(JSON.stringify(conditions)).slice(0, 24);
}

/** Whether the install was told to run no scripts. */
export function ignoresScripts(job: Job): boolean {
  const texts = [...settingsOf(job), textOf(join(job.top, job.install.folder, ".npmrc"))];
  const isSet = (text: string): boolean => /ignore.scripts\W+true/i.test(text);
  return job.install.line.includes("--ignore-scripts") || texts.some(isSet);
}

/** Changes when the file is replaced, as by an upgrade. */
export function identityOf(path: string): string | null {
  return ifPresent(() => {
    const { size, mtimeMs, ino } = statSync(path);
    return [realpathSync.native(path), size, mtimeMs, ino].join(" ");
  });
}

/** The user's variables and files of settings. */
function settingsOf({ top, environment }: Job): string[] {
  const home = environment.HOME ?? homedir();
  const config = environment.XDG_CONFIG_HOME ?? join(home, ".config");
  const node = findProgram("node", { path: environment.PATH });
  const files = [
    environment.npm_config_userconfig ?? environment.NPM_CONFIG_USERCONFIG ?? join(home, ".npmrc"),
    join(dirname(dirname(node ? realpathSync.native(node) : "/")), "etc/npmrc"),
    ...["pnpm/rc", "pnpm/config.yaml", "uv/uv.toml", "uv/.python-version"].map((it) =>
      join(config, it),
    ),
    ...[".yarnrc", "Library/Preferences/pnpm/rc", ".cache/node/corepack/lastKnownGood.json"].map(
      (it) => join(home, it),
    ),
    "/etc/npmrc",
    "/etc/uv/uv.toml",
    ...foldersAbove(top, parse(top).root).flatMap((folder) =>
      [".npmrc", ".yarnrc", "pnpm-workspace.yaml", "uv.toml", ".python-version"].map((name) =>
        join(folder, name),
      ),
    ),
  ];
  const variables = Object.entries(environment)
    .filter(([name]) => DECISIVE_VARIABLES.test(name) && !INCIDENTAL_VARIABLES.test(name))
    .map(([name, value]) => `${name}=${value}`);
  return [...variables.sort(), ...files.map(textOf).filter(Boolean)];
}

/** Only a version manager's stand-in is started, since it chooses by the folder. */
async function describeProgram(name: string, job: Job): Promise<string | null> {
  const { top, install, environment } = job;
  const program = findProgram(name, { path: environment.PATH });
  if (!program || isInside(top, program)) return null;
  const real = realpathSync.native(program);
  if (!/\/shims\/|\/(volta-shim|mise|proto-shim|snap)$/.test(`${program} ${real}`))
    return identityOf(program);
  let version = "";
  const { exitCode } = await runProcess({
    command: [program, "--version"],
    cwd: join(top, install.folder),
    env: environment,
    onOutput: (text) => (version += text),
  });
  return exitCode === 0 ? version : null;
}

/** What uv chooses its interpreter from, and how it writes this checkout's path. */
function describePythons({ top, install, environment }: Job): unknown[] {
  const home = environment.HOME ?? homedir();
  const data = environment.XDG_DATA_HOME ?? join(home, ".local/share");
  const root = join(top, install.folder);
  // A first line with a space, or of over 127 bytes, makes uv write another kind of script.
  const length = Math.min(Math.max(Buffer.byteLength(`#!${root}/.venv/bin/python`), 120), 130);
  return [
    listIfPresent(environment.UV_PYTHON_INSTALL_DIR ?? join(data, "uv/python")).sort(),
    ["python3", "python"].map((name) => {
      const program = findProgram(name, { path: environment.PATH });
      return program && identityOf(program);
    }),
    textOf(join(environment.PYENV_ROOT ?? join(home, ".pyenv"), "version")),
    [".tool-versions", "mise.toml", ".mise.toml"].map((name) =>
      [root, top, home].map((folder) => textOf(join(folder, name))),
    ),
    root.includes(" ") ? 130 : length,
    // Without a name, the environment is called after its folder.
    /^\[project\]/m.test(textOf(join(root, "pyproject.toml"))) || basename(root),
  ];
}
