import { Option, type Command } from "commander";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { WorktreeManager } from "../../core/manager";
import { checkLength, invalid } from "../../core/shared";
import { inheritUserPlaces } from "../../core/system";
import { decimalNumber } from "../arguments";
import type { Session } from "../session";

/** dist/mcp.js, which is loaded only when needed so that the SDK slows no other command. */
interface McpBundle {
  serve(manager: WorktreeManager, options: Options, warnings: string[]): Promise<number>;
}

interface Options {
  role: string;
  owner?: string;
  allowIntegrate?: boolean;
  answerWithin: number;
}

/** Codex drops a call after 300 seconds. */
const ANSWER_WITHIN = 240;
const LONGEST_WAIT = 86_400;

export function addMcpCommand(program: Command, session: Session): void {
  program
    .command("mcp")
    .description("serve tasks and worktrees to an agent, over standard input and output")
    .addOption(new Option("--role <role>").choices(["lead", "teammate"]).default("lead"))
    .option("--owner <owner>", "the name under which a teammate claims tasks")
    .option("--allow-integrate", "let a lead merge worktrees into their target")
    .option(
      "--answer-within <seconds>",
      "when a long call says that it is still running",
      decimalNumber,
      ANSWER_WITHIN,
    )
    .action(async (options: Options) => {
      const { role, owner, allowIntegrate, answerWithin } = options;
      if (role === "teammate" ? !owner?.trim() : owner !== undefined) {
        throw invalid("bad_call", "--role teammate and --owner go together.");
      }
      if (allowIntegrate && owner) throw invalid("bad_call", "--allow-integrate is for a lead.");
      if (answerWithin === 0 || answerWithin > LONGEST_WAIT) {
        throw invalid("bad_call", `--answer-within must be above 0, and at most ${LONGEST_WAIT}.`);
      }
      inheritUserPlaces();
      checkLength("owner", owner);
      const warnings: string[] = [];
      const manager = await WorktreeManager.open(session.folder, {
        gitPath: process.env.WTASK_GIT,
        cliScript: __filename,
        onWarning: (message) => warnings.push(message),
      });
      process.chdir(tmpdir());
      const bundle = createRequire(__filename)("./mcp.js") as McpBundle;
      session.exitCode = await bundle.serve(manager, options, warnings);
    });
}
