import { Option, type Command } from "commander";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { WorktreeManager } from "../../core/manager";
import { checkLength, invalid } from "../../core/shared";
import type { Session } from "../session";

/** dist/mcp.js, which is loaded only when needed so that the SDK slows no other command. */
interface McpBundle {
  serve(manager: WorktreeManager, owner: string | undefined, warnings: string[]): Promise<number>;
}

export function addMcpCommand(program: Command, session: Session): void {
  program
    .command("mcp")
    .description("serve tasks and worktrees to an agent, over standard input and output")
    .addOption(new Option("--role <role>").choices(["lead", "teammate"]).default("lead"))
    .option("--owner <owner>", "the name under which a teammate claims tasks")
    .action(async ({ role, owner }: { role: string; owner?: string }) => {
      if (role === "teammate" ? !owner?.trim() : owner !== undefined) {
        throw invalid("bad_call", "--role teammate and --owner go together.");
      }
      checkLength("owner", owner);
      const warnings: string[] = [];
      const manager = await WorktreeManager.open(session.folder, {
        gitPath: process.env.WTASK_GIT,
        cliScript: __filename,
        onWarning: (message) => warnings.push(message),
      });
      process.chdir(tmpdir());
      const bundle = createRequire(__filename)("./mcp.js") as McpBundle;
      session.exitCode = await bundle.serve(manager, owner, warnings);
    });
}
