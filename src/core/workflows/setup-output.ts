import { verdict, type Finding } from "../removal";
import type { Repository } from "../repository";
import { digest } from "../shared";
import { statOf, toRaw, walkFolders, type RawPath } from "../system";

/**
 * Notes the ignored build output and logs that setup has left, which are not a command's work.
 * The function that it returns gives those findings, or none if any of it has been written since.
 */
export async function noteSetupOutput(
  repo: Repository,
  top: string,
): Promise<() => Promise<Finding[]>> {
  const output = (await verdict(repo, top)).noted.filter(({ kind }) => kind === "build_output");
  const paths = output.flatMap(({ paths }) => paths.map((it) => toRaw(`${top}/${it}`)));
  const before = await stampAll(paths);
  return async () => ((await stampAll(paths)) === before ? output : []);
}

async function stampAll(paths: readonly RawPath[]): Promise<string> {
  const stamps: string[] = [];
  for (const path of paths) {
    if (!path.endsWith("/")) {
      stamps.push(stampOf(path));
      continue;
    }
    for await (const { folder, files } of walkFolders(path.slice(0, -1))) {
      for (const { name } of files) stamps.push(stampOf(`${folder}/${name}`));
    }
  }
  return digest(stamps.join("\0"));
}

function stampOf(path: RawPath): string {
  const stat = statOf(path);
  return [path, stat?.ino, stat?.size, stat?.mtimeMs, stat?.ctimeMs].join(":");
}
