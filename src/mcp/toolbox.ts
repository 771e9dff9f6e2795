import type {
  CallToolResult,
  McpServer,
  ServerContext,
  ToolAnnotations,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import type { WorktreeManager } from "../core/manager";
import type { Controls } from "../core/shared";
import { explainToModel } from "./advice";

const HEARTBEAT_MS = 2000;

const EFFECTS = {
  reads: { readOnlyHint: true, openWorldHint: false },
  adds: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  overwrites: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
  /** The project's own setup commands, which may well download packages. */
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

/** Gives every tool the same answers, errors, progress and cancellation. */
export class Toolbox {
  constructor(
    private readonly server: McpServer,
    readonly manager: WorktreeManager,
    private readonly warnings: string[],
    private readonly calls: Set<Promise<unknown>>,
  ) {}

  add<Input extends z.ZodRawShape, Output extends z.ZodObject>(
    name: string,
    tool: Tool<Input, Output>,
  ): void {
    // An argument that we do not know, such as "force" or "owner", must not seem to have worked.
    const inputSchema: z.ZodObject = z.strictObject(tool.input);
    const outputSchema = tool.output.extend({ warnings: z.array(z.string()).optional() });
    const config = { description: tool.description, annotations: EFFECTS[tool.effect] };

    const answer = async (input: unknown, context: ServerContext): Promise<CallToolResult> => {
      const { onProgress, stop } = reportProgress(context);
      try {
        const controls = { signal: context.mcpReq.signal, onProgress };
        const result = await tool.call(input as z.output<z.ZodObject<Input>>, controls);
        const warnings = [...new Set(this.warnings.splice(0))];
        const structuredContent = outputSchema.parse(
          warnings.length > 0 ? { ...result, warnings } : result,
        );
        const text = JSON.stringify(structuredContent);
        return { content: [{ type: "text", text }], structuredContent };
      } catch (error) {
        const text = [explainToModel(error), ...this.warnings.splice(0)].join("\n");
        return { content: [{ type: "text", text }], isError: true };
      } finally {
        stop();
        if (tool.effect !== "reads") this.manager.startDueChores();
      }
    };
    const schemas = {
      inputSchema: withoutDialect(inputSchema),
      outputSchema: withoutDialect(outputSchema),
    };
    this.server.registerTool(name, { ...config, ...schemas }, (input, context) => {
      const call = answer(input, context);
      this.calls.add(call);
      return call.finally(() => this.calls.delete(call));
    });
  }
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
