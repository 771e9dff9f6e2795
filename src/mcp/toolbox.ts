import type {
  CallToolResult,
  McpServer,
  ServerContext,
  ToolAnnotations,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import type { WorktreeManager } from "../core/manager";
import type { Controls } from "../core/shared";
import { CODEX_VARIABLES, explainToModel } from "./advice";
import type { Calls } from "./calls";
import { news, takeNews } from "./news";

const HEARTBEAT_MS = 2000;
/** Claude Code shows its model only the start of a longer result. This is the most that it allows. */
const CLAUDE_RESULT_LENGTH = 500_000;

const EFFECTS = {
  reads: { readOnlyHint: true, openWorldHint: false },
  adds: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  overwrites: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
  /** It reaches the network, as the project's own setup commands may well do. */
  setsUp: { readOnlyHint: false, destructiveHint: false, openWorldHint: true },
  /** Teardown runs the project's own commands too. */
  removes: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
  runsCommands: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
} satisfies Record<string, ToolAnnotations>;

export interface Tool<Input extends z.ZodRawShape, Output extends z.ZodObject> {
  description: string;
  effect: keyof typeof EFFECTS;
  input: Input;
  output: Output;
  /** What is returned beyond the output schema is left out. */
  call(input: z.output<z.ZodObject<Input>>, controls: Controls): Answer<z.input<Output>>;
}

type Answer<T> = T | Promise<T>;

/** What all of a connection's servers share. */
export interface Serving {
  manager: WorktreeManager;
  /** A teammate's name. */
  owner: string | undefined;
  /** Filled by the manager, and emptied into the next answer. */
  warnings: string[];
  calls: Calls;
}

/** Gives every tool the same answers, errors, news, progress and cancellation. */
export class Toolbox {
  readonly manager: WorktreeManager;
  private hasExplainedVariables = false;

  constructor(
    private readonly server: McpServer,
    readonly serving: Serving,
  ) {
    this.manager = serving.manager;
  }

  add<Input extends z.ZodRawShape, Output extends z.ZodObject>(
    name: string,
    tool: Tool<Input, Output>,
  ): void {
    const work = async (
      input: z.output<z.ZodObject<Input>>,
      controls: Controls,
    ): Promise<object> => {
      let result: object | undefined;
      try {
        return (result = tool.output.parse(await tool.call(input, controls)));
      } finally {
        if (EFFECTS[tool.effect].openWorldHint && hasFailed(result)) this.explainVariables();
        if (tool.effect !== "reads") this.manager.startDueChores();
      }
    };
    this.register(name, tool, (input, by) =>
      this.serving.calls.start(name, (controls) => work(input, controls), by),
    );
  }

  /** For a tool that answers in time by itself. */
  register<Input extends z.ZodRawShape>(
    name: string,
    tool: Omit<Tool<Input, z.ZodObject>, "call">,
    run: (input: z.output<z.ZodObject<Input>>, controls: Controls) => Promise<object>,
  ): void {
    // An argument that we do not know, such as "force" or "owner", must not seem to have worked.
    const inputSchema: z.ZodObject = z.strictObject(tool.input);
    const outputSchema = tool.output.extend({
      ...(this.serving.owner !== undefined && news.shape),
      warnings: z.array(z.string()).optional(),
    });
    const config = {
      description: tool.description,
      annotations: EFFECTS[tool.effect],
      inputSchema: withoutDialect(inputSchema),
      outputSchema: withoutDialect(outputSchema),
      _meta: { "anthropic/maxResultSizeChars": CLAUDE_RESULT_LENGTH },
    };
    this.server.registerTool(name, config, async (input, context): Promise<CallToolResult> => {
      const { signal } = context.mcpReq;
      const { onProgress, stop } = reportProgress(context);
      const [outcome] = await Promise.allSettled([
        run(input as z.output<z.ZodObject<Input>>, { signal, onProgress }),
      ]);
      stop();
      // Nobody reads the answer to a cancelled call, so news waits for the next.
      return signal.aborted ? { content: [], isError: true } : this.answer(outcome);
    });
  }

  private async answer(outcome: PromiseSettledResult<object>): Promise<CallToolResult> {
    const { manager, owner } = this.serving;
    const heard = owner === undefined ? {} : await takeNews(manager, owner, this.serving.warnings);
    const warnings = [...new Set(this.serving.warnings.splice(0))];
    if (outcome.status === "rejected") {
      const lines = [explainToModel(outcome.reason), ...warnings];
      if (Object.keys(heard).length > 0) lines.push(JSON.stringify(heard));
      return { content: [{ type: "text", text: lines.join("\n") }], isError: true };
    }
    // News comes first, where a client that cuts long answers leaves it.
    const structuredContent = {
      ...heard,
      ...outcome.value,
      ...(warnings.length > 0 && { warnings }),
    };
    return {
      content: [{ type: "text", text: JSON.stringify(structuredContent) }],
      structuredContent,
    };
  }

  private explainVariables(): void {
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- it serves old and new clients alike
    const client = this.server.server.getClientVersion()?.name ?? "";
    if (this.hasExplainedVariables || !/codex/i.test(client)) return;
    this.hasExplainedVariables = true;
    this.serving.warnings.push(CODEX_VARIABLES);
  }
}

/** Whether one of the project's commands may have gone wrong. */
function hasFailed(result?: {
  exit_code?: number;
  setup?: { state: string } | null;
  error?: unknown;
}): boolean {
  return !result || !!result.exit_code || result.setup?.state === "failed" || !!result.error;
}

/** VS Code 1.101 to about 1.105 drops a tool whose schema names the 2020-12 dialect, MCP's default. */
function withoutDialect(schema: z.ZodObject): z.ZodObject {
  return schema.meta({ $schema: undefined });
}

/** Repeats the last message until stopped: a client may give up on a call that is long silent. */
function reportProgress({ mcpReq }: ServerContext): {
  onProgress: (message: string) => void;
  stop: () => void;
} {
  const progressToken = mcpReq._meta?.progressToken;
  let [progress, message] = [0, "Working…"];
  const notify = (): void => {
    if (progressToken === undefined || mcpReq.signal.aborted) return;
    const params = { progressToken, progress: ++progress, message };
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => undefined);
  };
  const timer = setInterval(notify, HEARTBEAT_MS);
  return {
    onProgress: (latest) => {
      message = latest;
      notify();
    },
    stop: () => clearInterval(timer),
  };
}
