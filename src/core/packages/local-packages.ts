import { join } from "node:path";
import { listIfPresent } from "../system";
import { textOf } from "./project";

/** The files of an environment's packages that came from this disk, such as the project itself. */
export function filesOfLocalPackages(environment: string): Set<string> {
  const files = new Set<string>();
  for (const python of listIfPresent(join(environment, "lib"))) {
    const site = join(environment, "lib", python, "site-packages");
    for (const name of listIfPresent(site).filter((it) => it.endsWith(".dist-info"))) {
      const info = join(site, name);
      if (!/"url":\s*"file:/.test(textOf(join(info, "direct_url.json")))) continue;
      files.add(info);
      for (const [, path = ""] of textOf(join(info, "RECORD")).matchAll(/^"?(.+?)"?,[^,]*,\d*$/gm))
        files.add(join(site, path));
    }
  }
  return files;
}
