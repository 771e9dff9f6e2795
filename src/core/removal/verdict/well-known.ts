import { existsSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_CONFIG } from "../../config";
import { gitignoreMatcher } from "../../setup";

/**
 * Nobody is asked about either. The trash keeps `output` whole, and sheds from what is `disposable`
 * only the files that prove to be replaceable.
 */
export type Regenerable = "disposable" | "output";

function names(list: string): Set<string> {
  return new Set(list.trim().split(/\s+/));
}

/** People give these names to folders of their own too, so the tool's mark must be there. */
const MARKED_FOLDERS = new Map([
  ["vendor", ["autoload.php", "modules.txt"]],
  ["Pods", ["Manifest.lock"]],
]);
const MARKS_OF_ANY_FOLDER = ["pyvenv.cfg", "CACHEDIR.TAG"];

const OUTPUT_FOLDERS = names(`
  build dist out target obj _build .build DerivedData zig-out dist-newstyle _site storybook-static
  .output .astro .docusaurus .expo .cache .sass-cache .stack-work elm-stuff
  coverage .nyc_output htmlcov test-results playwright-report log logs`);
const OUTPUT_FOLDER = /^cmake-build-|^(Debug|Release)$/;
const OUTPUT_FILE = /\.(log(\.\d+)?|o|a|so|dylib|class|pdb|gcda|gcno|js\.map)$|^\.coverage$/;

/** No build makes these, even where they lie among its output. */
const PRECIOUS_FILE = /^\.env($|[.-])|^\.envrc$|\.(env|pem|key|p12|pfx|jks|keystore|tfstate)$/i;

/** Tells what an ignored path is. A folder ends in a slash, and must be ignored as a whole. */
export function classifier(
  top: string,
  disposable: readonly string[],
): (path: string) => Regenerable | null {
  const isDisposable = gitignoreMatcher(disposable);
  const isDeclared = declaredMatcher(disposable);
  // A well-known name says nothing of what is ignored inside a tracked folder of that name.
  const isWellKnown = (path: string): boolean => {
    const [, parent = "", name = path] = /([^/]+\/)?([^/]+\/?)$/.exec(path) ?? [];
    return (
      isDisposable(name) || (parent !== "" && !isDisposable(parent) && isDisposable(parent + name))
    );
  };
  return (path) => {
    if (isDisposable(path) && (isDeclared(path) || isWellKnown(path))) return "disposable";
    if (!path.endsWith("/")) return OUTPUT_FILE.test(nameOf(path)) ? "output" : null;
    const name = nameOf(path.slice(0, -1));
    if (OUTPUT_FOLDERS.has(name) || OUTPUT_FOLDER.test(name)) return "output";
    const marks = [...(MARKED_FOLDERS.get(name) ?? []), ...MARKS_OF_ANY_FOLDER];
    return marks.some((mark) => existsSync(join(top, path, mark))) ? "disposable" : null;
  };
}

/** Matches what the settings add to the built-in names. */
export function declaredMatcher(disposable: readonly string[]): (path: string) => boolean {
  const declared = disposable.slice(DEFAULT_CONFIG.disposable.length);
  return declared.length > 0 ? gitignoreMatcher(declared) : () => false;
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
