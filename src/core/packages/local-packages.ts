import { join } from "node:path";
import { listIfPresent } from "../system";
import { textOf } from "./project";

/** The `.dist-info` folders of an environment, each with the files and hashes of its record. */
export function recordsIn(environment: string): { info: string; files: [string, string][] }[] {
  return listIfPresent(join(environment, "lib")).flatMap((python) => {
    const site = join(environment, "lib", python, "site-packages");
    const names = listIfPresent(site).filter((it) => it.endsWith(".dist-info"));
    return names.map((name) => ({
      info: join(site, name),
      files: Array.from(
        textOf(join(site, name, "RECORD")).matchAll(/^"?(.+?)"?,([^,\n]*),\d*$/gm),
        ([, path = "", hash = ""]): [string, string] => [join(site, path), hash],
      ),
    }));
  });
}

/** The packages that came from this disk, such as the project itself. */
export function localRecordsIn(environment: string): ReturnType<typeof recordsIn> {
  return recordsIn(environment).filter(({ info }) =>
    /"url":\s*"file:/.test(textOf(join(info, "direct_url.json"))),
  );
}

export function filesOfLocalPackages(environment: string): Set<string> {
  return new Set(
    localRecordsIn(environment).flatMap(({ info, files }) => [
      info,
      ...files.map(([path]) => path),
    ]),
  );
}
