// The `wtask` script. Compiling would take a quarter of a short command's time, so it runs the real
// bundle from code that the first run compiled. Node's `enableCompileCache` starts slower.
import { accessSync, chmodSync, constants, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { ifPresent, writeAtomically } from "../core/system";

type Bundle = (load: (name: string) => unknown, filename: string, folder: string) => void;

const bundle = join(__dirname, "cli-main.js");
const { size, ctimeMs } = statSync(bundle);
// A cache holds only the functions that its run called, and a fuller one takes longer to load.
const OWN_CACHE = ["list", "status", "create", "remove", "update", "conflicts"];
const command = process.argv.find((word) => OWN_CACHE.includes(word)) ?? "other";
// Of the source, V8 checks only the length.
const cache = `${bundle}.${[command, process.version, process.arch, size, ctimeMs].join("-")}.cache`;
const cachedData = ifPresent(() => readFileSync(cache)) ?? undefined;
const source = `(function (require, __filename, __dirname) {${readFileSync(bundle, "utf8")}\n})`;
const script = new Script(source, { filename: bundle, cachedData });
const loaded = new Map<string, unknown>();

if (!cachedData) process.once("exit", keepCompiledCode);
(script.runInThisContext() as Bundle)(requireOnce, __filename, __dirname);

/** The bundle asks for the same few modules hundreds of times. */
function requireOnce(name: string): unknown {
  if (!loaded.has(name)) loaded.set(name, module.require(name));
  return loaded.get(name);
}

function keepCompiledCode(): void {
  try {
    accessSync(__dirname, constants.W_OK);
    writeAtomically(cache, script.createCachedData());
    // Whatever the umask: every user of this installation reads it.
    chmodSync(cache, 0o644);
  } catch {
    // Where the installation is read-only, each run compiles what it needs.
  }
}
