import * as fs from "node:fs";
import { basename, dirname, extname, join, relative, resolve } from "node:path";
import { readConfig } from "../config";
import type { Repository } from "../repository";
import { hasErrorCode, shellWord, t } from "../shared";
import {
  canonical,
  deleteFile,
  ensureFolder,
  ifPresent,
  isInside,
  isPythonEnvironment,
  samePath,
} from "../system";

// `npm ci` deletes each entry of node_modules, through a link too, and any script may call it. So
// before a command runs, the one link becomes a folder with a link for each package.

const JS_INSTALL =
  /^((npm|pnpm|yarn|bun)(\.cmd)?( +-\S+)* +(ci|clean-install|i|install|add|rm|remove|uninstall|up|update|upgrade|prune|dedupe|rebuild)( |$)(?!.*(-g|--global)\b)|yarn( +-\S+)*$)/;
const PYTHON_INSTALL =
  /^(uv +(sync|run|add|remove|venv|pip)|(poetry|pdm|pipenv|pip3?) +(install|uninstall|sync|add|remove|update)|venv|virtualenv)\b/;
const VENDOR_INSTALL =
  /^((composer|bundle) +(install|update|require|add|remove|clean)|go mod vendor)\b/;
/** What may stand before the program that does the work. */
const PREAMBLE =
  /^((\w+=\S*|(\S*[\\/])?(env|npx|corepack|sh +-c|py\S* +-m)) +(-- +)?["']?)*(\S*[\\/])?/;

/** Whether the command is known to write into this package folder. */
export function installsInto(folder: string, command: string): boolean {
  const calls = command
    .split(/[;&|()\n]/)
    .map((call) => call.trim().replace(PREAMBLE, "").replace(/["']$/, ""));
  const has = (installer: RegExp): boolean => calls.some((call) => installer.test(call));
  if (basename(folder) === "node_modules") return has(JS_INSTALL);
  if (isPythonEnvironment(folder)) return has(PYTHON_INSTALL);
  return /[\\/]vendor([\\/]bundle)?$/.test(folder) && has(VENDOR_INSTALL);
}

/**
 * Call it before anything of the user's runs in the checkout at `top`. A command that installs
 * gets to make a folder of its own.
 */
export function shieldLinkedPackages(repo: Repository, top: string, command = ""): void {
  const mainPath = repo.primary.checkout?.path;
  if (!mainPath || samePath(mainPath, top)) return;
  for (const folder of readConfig(repo).symlink) {
    const [source, own] = [join(mainPath, folder), join(top, folder)];
    if (!isInside(canonical(top), canonical(dirname(own))) || !isLinkedTo(source, own)) continue;
    if (installsInto(source, command)) {
      fs.rmSync(own, { recursive: true, force: true });
      repo.warn(t("{0} is no longer linked, as the command would change the original.", folder));
    } else if (basename(folder) === "node_modules") {
      if (isLink(own)) ignoringRace(() => deleteFile(own));
      linkEach(source, own, (target) =>
        // A workspace is the checkout's own code, and a program runs from the linked package.
        isInside(mainPath, target) && !/[\\/]node_modules[\\/]\./.test(target)
          ? join(top, relative(mainPath, target))
          : null,
      );
    }
  }
}

/** Whether `own` is a link to the folder, or holds nothing but links to what is in it. */
export function isLinkedTo(source: string, own: string): boolean {
  if (isLink(own)) return samePath(canonical(own), source);
  const entries = basename(own) === "node_modules" ? (ifPresent(() => packagesIn(own)) ?? []) : [];
  const leadsToSource = (name: string): boolean =>
    isLink(join(own, name)) && samePath(linkTarget(join(own, name)), join(source, name));
  return entries.some(leadsToSource) && entries.every((name) => isLink(join(own, name)));
}

function packagesIn(folder: string): string[] {
  return fs
    .readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !entry.name.startsWith(".") && !entry.isFile())
    .flatMap((entry) =>
      entry.isDirectory() && entry.name.startsWith("@")
        ? packagesIn(join(folder, entry.name)).map((name) => join(entry.name, name))
        : [entry.name],
    );
}

/** Adds what is missing. Caches and the package manager's records stay behind. */
function linkEach(source: string, own: string, ownTarget: (target: string) => string | null): void {
  ensureFolder(own);
  const present = new Set(fs.readdirSync(own));
  for (const entry of ifPresent(() => fs.readdirSync(source, { withFileTypes: true })) ?? []) {
    const [from, to] = [join(source, entry.name), join(own, entry.name)];
    if (entry.isDirectory() && /^(@|\.bin$)/.test(entry.name)) linkEach(from, to, ownTarget);
    else if (entry.name.startsWith(".") || present.has(entry.name)) continue;
    else if (entry.isFile()) copyProgram(from, to);
    else {
      const target = entry.isSymbolicLink() && ownTarget(linkTarget(from));
      // A relative link follows the worktree when that moves.
      ignoringRace(() => fs.symlinkSync(target ? relative(own, target) : from, to, "junction"));
    }
  }
}

/** The scripts that pnpm writes work only beside its store, so they are called where they are. */
function copyProgram(from: string, to: string): void {
  const kind = extname(from).toLowerCase();
  const call = kind === ".cmd" ? `@"${from}" %*\r\n` : `#!/bin/sh\nexec ${shellWord(from)} "$@"\n`;
  if (!fs.readFileSync(from).includes(".pnpm")) fs.copyFileSync(from, to);
  else if (kind !== ".ps1") fs.writeFileSync(to, call, { mode: 0o755 });
}

/** Another command that starts at this moment does the same. */
function ignoringRace(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!hasErrorCode(error, "EEXIST", "EISDIR")) throw error;
  }
}

function isLink(path: string): boolean {
  return ifPresent(() => fs.lstatSync(path))?.isSymbolicLink() ?? false;
}

function linkTarget(link: string): string {
  return resolve(dirname(link), fs.readlinkSync(link));
}
