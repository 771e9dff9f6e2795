// Packages the extension and opens it in VS Code, with a profile of its own, on a demo repository.
import { resolveCliPathFromVSCodeExecutablePath } from "@vscode/test-electron";
import { spawnSync } from "cross-spawn";
import { execSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import which from "which";
import { makeDemoRepository } from "./demo-repository";
import { projectRoot, runScript, vsixPath } from "./project";
import { startCodeServer } from "./vscode/code-server";
import { getDesktop, wantsDesktop } from "./vscode/desktop";
import { makeProfile } from "./vscode/profile";
import { serveSignInLink } from "./vscode/sign-in-link";

runScript(async () => {
  console.log("Building the extension…");
  execSync("npm run --silent package", {
    cwd: projectRoot,
    stdio: ["ignore", "ignore", "inherit"],
  });
  const folder = mkdtempSync(join(realpathSync.native(tmpdir()), "wtask-demo-"));
  const demo = makeDemoRepository(folder);
  console.log(`The demo repository is ${demo}`);

  const code = await findDesktopCommand();
  if (code) openOnDesktop(code, folder, demo);
  else await openInBrowser(demo);
});

async function findDesktopCommand(): Promise<string | undefined> {
  if (!wantsDesktop()) return undefined;
  const installed = await which("code", { nothrow: true });
  // A remote terminal's `code` would install the extension into the developer's own profile.
  if (installed && !installed.includes("remote-cli")) return installed;
  const downloaded = await getDesktop();
  return downloaded && resolveCliPathFromVSCodeExecutablePath(downloaded);
}

function openOnDesktop(code: string, profileFolder: string, demo: string): void {
  const common = makeProfile(profileFolder, { "security.workspace.trust.enabled": false });
  if (process.getuid?.() === 0) common.push("--no-sandbox");
  // Installed, not under development, so that the windows which it opens have it too.
  for (const args of [["--install-extension", vsixPath], [demo]]) {
    const { status, error } = spawnSync(code, [...common, ...args], { stdio: "inherit" });
    if (status !== 0) {
      throw new Error(
        `${code} failed: ${error?.message ?? `exit code ${status}`}. ` +
          "Set WTASK_VSCODE=code-server to use a browser.",
      );
    }
  }
  console.log("VS Code is opening. Worktree Tasks is in its activity bar.");
}

async function openInBrowser(demo: string): Promise<void> {
  const password = randomUUID();
  const server = await startCodeServer({
    extensions: [vsixPath],
    password,
    settings: { "workbench.colorTheme": "Dark Modern" },
  });
  const link = await serveSignInLink(server.urlOf(demo), password);
  console.log(`\nOpen this address in a browser:\n\n  ${link}\n`);
  console.log(`From another machine, forward ${server.host} and ${new URL(link).host}.`);
  console.log("Worktree Tasks is in the activity bar. Press Ctrl+C here to stop.");
}
