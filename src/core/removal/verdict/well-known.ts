import { join } from "node:path";
import { exists } from "../../shared/files";

/** What a tool makes again is `disposable`, and is shed from the trash. `output` stays there. */
export type Regenerable = "disposable" | "output";

function names(list: string): Set<string> {
  return new Set(list.trim().split(/\s+/));
}

const DISPOSABLE_FOLDERS = names(`
  node_modules bower_components jspm_packages .pnpm-store .parcel-cache .turbo .vite .sass-cache
  .venv __pycache__ __pypackages__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .eggs
  .gradle .dart_tool .stack-work .zig-cache elm-stuff .vscode-test`);

/** People give these names to folders of their own too, so the tool's mark must be there. */
const MARKED_FOLDERS = new Map([
  ["vendor", ["autoload.php", "modules.txt"]],
  ["Pods", ["Manifest.lock"]],
]);
const MARKS_OF_ANY_FOLDER = ["pyvenv.cfg", "CACHEDIR.TAG"];
const DISPOSABLE_PATH = /(^|\/)(\.yarn\/(cache|unplugged)|vendor\/bundle|\.husky\/_)$/;
const DISPOSABLE_FILE =
  /^(\.DS_Store|Thumbs\.db|\.eslintcache|\.stylelintcache|\.pnp\.(cjs|loader\.mjs)|install-state\.gz)$|\.(pyc|pyo|tsbuildinfo)$/;

const OUTPUT_FOLDERS = names(`
  build dist out target obj _build .build DerivedData zig-out dist-newstyle _site storybook-static
  .next .nuxt .output .svelte-kit .astro .angular .docusaurus .expo .cache
  coverage .nyc_output htmlcov test-results playwright-report log logs`);
const OUTPUT_FOLDER = /^cmake-build-|\.egg-info$|^(Debug|Release)$/;
const OUTPUT_FILE = /\.(log(\.\d+)?|o|a|so|dylib|class|pdb|gcda|gcno|js\.map)$|^\.coverage$/;

/** No build makes these, even where they lie among its output. */
const PRECIOUS_FILE = /^\.env($|[.-])|^\.envrc$|\.(env|pem|key|p12|pfx|jks|keystore|tfstate)$/i;

/** Only for a folder that is ignored as a whole. `path` is from `top`, with forward slashes. */
export function kindOfFolder(top: string, path: string): Regenerable | null {
  const name = nameOf(path);
  if (DISPOSABLE_FOLDERS.has(name) || DISPOSABLE_PATH.test(path)) return "disposable";
  if (OUTPUT_FOLDERS.has(name) || OUTPUT_FOLDER.test(name)) return "output";
  const marks = [...(MARKED_FOLDERS.get(name) ?? []), ...MARKS_OF_ANY_FOLDER];
  return marks.some((mark) => exists(join(top, path, mark))) ? "disposable" : null;
}

/** Only for an ignored file. */
export function kindOfFile(path: string): Regenerable | null {
  const name = nameOf(path);
  if (DISPOSABLE_FILE.test(name)) return "disposable";
  return OUTPUT_FILE.test(name) ? "output" : null;
}

export function isPrecious(path: string): boolean {
  return PRECIOUS_FILE.test(nameOf(path));
}

/** A file that is tracked only to keep its folder, or to ignore the rest of it. */
export function isPlaceholder(path: string): boolean {
  return /^\.(gitignore|gitkeep|keep)$/.test(nameOf(path));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
