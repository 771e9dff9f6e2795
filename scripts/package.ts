import { createVSIX, type IPackageOptions } from "@vscode/vsce";
import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { checkoutCache, projectRoot, runScript, vsixPath } from "./project";

runScript(async () => {
  execSync("npm run --silent build", { cwd: projectRoot, stdio: "inherit" });
  await createVSIX({
    cwd: projectRoot,
    packagePath: vsixPath,
    // The bundles already hold every library that they use.
    dependencies: false,
    allowMissingRepository: true,
    ...(publishedPage() ?? pageWithoutLinks()),
  });
});

/** The Marketplace and VS Code load a README's pictures only from the web. */
function publishedPage(): IPackageOptions | undefined {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name, GITHUB_SHA: commit } = process.env;
  if (!server || !name || !commit) return undefined;
  return {
    baseContentUrl: `${server}/${name}/blob/${commit}`,
    baseImagesUrl: `${server}/${name}/raw/${commit}`,
  };
}

/** A local build has no address, so its page does without what would show as broken. */
function pageWithoutLinks(): IPackageOptions {
  const page = join(checkoutCache("page"), "README.md");
  const text = readFileSync(join(projectRoot, "README.md"), "utf8")
    .replace(/^!\[.*\n\n/gm, "")
    .replace(/\[([^\]]+)\]\((?!https:)([^)]+)\)/g, "$1");
  writeFileSync(page, text);
  const readmePath = relative(projectRoot, page).replaceAll("\\", "/");
  return { readmePath, rewriteRelativeLinks: false };
}
