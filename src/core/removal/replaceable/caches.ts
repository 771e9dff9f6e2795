import { readIfPresent, statOf, toText, type RawPath } from "../../system";

/** https://bford.info/cachedir/ */
const TAG_SIGNATURE = "Signature: 8a477f597d28d172789f06886806bc55";
const GRADLE_FILES = ["build", "settings"].flatMap((it) => [`${it}.gradle`, `${it}.gradle.kts`]);

/** A tool's own folder, and the files of which one shows that the tool is at work there. */
const CACHES: [RegExp, string[]][] = [
  [/\/node_modules\/\.(cache|vite|vite-temp)$/, ["."]],
  [/\/\.(pytest_cache|mypy_cache|ruff_cache|pnpm-store)$/, ["."]],
  [/\/\.(next|nuxt|svelte-kit|turbo|parcel-cache|vite|angular)$/, ["../package.json"]],
  [/\/\.yarn\/cache$/, ["../../yarn.lock"]],
  [/\/\.husky\/_$/, ["h", "husky.sh"]],
  [/\.egg-info$/, ["PKG-INFO"]],
  [/\/\.gradle$/, GRADLE_FILES.map((it) => `../${it}`)],
  [/\/\.dart_tool$/, ["../pubspec.yaml"]],
  [/\/\.zig-cache$/, ["../build.zig"]],
];

const CACHE_FILE = /\/(__pycache__\/[^/]+\.pyc|\.DS_Store|Thumbs\.db)$/;

export function isKnownCache(folder: RawPath): boolean {
  const [, marks = []] = CACHES.find(([name]) => name.test(folder)) ?? [];
  return marks.some((mark) => statOf(`${folder}/${mark}`));
}

export function isTaggedCache(folder: RawPath): boolean {
  const tag = `${folder}/CACHEDIR.TAG`;
  if (!statOf(tag)?.isFile()) return false;
  return readIfPresent(toText(tag))?.toString().startsWith(TAG_SIGNATURE) ?? false;
}

export function isCacheFile(path: RawPath): boolean {
  return CACHE_FILE.test(path);
}
