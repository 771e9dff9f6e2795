import { createVSIX } from "@vscode/vsce";
import { execSync } from "node:child_process";
import { projectRoot, runScript, vsixPath } from "./project";

runScript(async () => {
  execSync("npm run --silent build", { cwd: projectRoot, stdio: "inherit" });
  await createVSIX({
    cwd: projectRoot,
    packagePath: vsixPath,
    // The bundles already hold every library that they use.
    dependencies: false,
    // There is no public repository for the README's relative links to point at.
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
});
