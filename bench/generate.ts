import { spawn } from "node:child_process";
import { once } from "node:events";
import { pipeline } from "node:stream/promises";
import { cachedFolder } from "../scripts/user-cache";
import { git } from "../test/support/sandbox";

export const shapes = {
  tiny: { files: 30, commits: 10, branches: 2 },
  medium: { files: 5000, commits: 2000, branches: 50 },
  large: { files: 60_000, commits: 10_000, branches: 500 },
};
export type Size = keyof typeof shapes;

/** Files that every generated repository has, for scenarios to edit. */
export const editableFiles = ["README.md", "NOTES.md"];

/** A bare repository of this size, the same on every machine. Rename it when the recipe changes. */
export function generatedRepository(size: Size): Promise<string> {
  return cachedFolder(`bench-${size}-1.git`, async (folder) => {
    console.error(`Generating the ${size} repository. This happens once.`);
    git(".", "init", "--bare", "--initial-branch=main", folder);
    const importer = spawn("git", ["fast-import", "--quiet"], {
      cwd: folder,
      stdio: ["pipe", "inherit", "inherit"],
    });
    const [[code]] = await Promise.all([
      once(importer, "close"),
      pipeline(history(size), importer.stdin),
    ]);
    if (code !== 0) throw new Error(`git fast-import exited with ${code}.`);
  });
}

function* history(size: Size): Generator<string> {
  const { files, commits, branches } = shapes[size];
  const random = seededRandom(files);
  const pick = <T>(items: T[]): T => items[Math.floor(random() * items.length)];
  const word = (): string => Math.floor(36 ** (3 + 5 * random())).toString(36);
  const words = Array.from({ length: 3000 }, word);
  const lines = Array.from(
    { length: 50_000 },
    () => `  const ${pick(words)} = ${pick(words)}(${pick(words)}, ${pick(words)});\n`,
  );
  // Log-normal like real source trees: half are under 4 KB, the mean is 10 KB, a few reach 1 MB.
  const content = (): string => {
    const normal = Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
    const count = Math.min(25_000, Math.ceil(100 * Math.exp(1.35 * normal)));
    return Array.from({ length: count }, () => pick(lines)).join("");
  };

  // Each folder goes into an earlier one, which gives a dozen files a folder and depths up to 8.
  const folders = ["src", "lib", "docs", "test"];
  while (folders.length < files / 12) {
    const parent = pick(folders);
    if (parent.split("/").length < 8) folders.push(`${parent}/${pick(words)}${folders.length}`);
  }
  const paths = Array.from({ length: files }, (_, n) => `${pick(folders)}/${pick(words)}-${n}.txt`);

  const data = (text: string): string => `data ${text.length}\n${text}\n`;
  const file = (path: string, text: string): string => `M 100644 inline ${path}\n${data(text)}`;
  for (let n = 1; n <= commits; n++) {
    yield `commit refs/heads/main\nmark :${n}\n`;
    yield `committer Bench <bench@example.invalid> ${1_600_000_000 + n * 3600} +0000\n`;
    yield data(`Change ${n}`);
    if (n === 1) {
      yield file(".gitignore", "node_modules/\n.env\n");
      for (const path of editableFiles) yield file(path, `# ${path}\n`);
    }
    for (const path of n === 1 ? paths : [pick(paths)]) yield file(path, content());
  }
  for (let n = 1; n <= branches; n++) {
    yield `reset refs/heads/topic-${n}\nfrom :${Math.ceil(random() * commits)}\n`;
  }
}

/** The Park–Miller generator: strictly between 0 and 1. */
function seededRandom(seed: number): () => number {
  return () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
}
