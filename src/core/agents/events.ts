// Each agent prints its own kind of JSON events. These readers say what they mean, and pass over
// any that they do not know.

export type TurnEvent =
  | { conversation: string }
  | { said: string; goesOn?: boolean }
  | { step: string }
  | { denied: string }
  | { error: string }
  | { cost: number };

/** `steps` keeps each tool call by its id, for agents that tell a refusal apart from the call. */
export type EventReader = (event: unknown, steps: Map<string, string>) => TurnEvent[];

function at(value: unknown, path: string): unknown {
  return path
    .split(".")
    .reduce((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], value);
}

export function text(value: unknown, path: string): string {
  const found = at(value, path);
  return typeof found === "string" ? found : "";
}

export function list(value: unknown, path: string): unknown[] {
  const found = at(value, path);
  return Array.isArray(found) ? found : [];
}

function cost(value: unknown, path: string): TurnEvent[] {
  const found = at(value, path);
  return typeof found === "number" ? [{ cost: found }] : [];
}

/** A tool's name, and what it is used on. */
function call(value: unknown, name: string, input: string): string {
  const keys = ["command", "file_path", "filePath", "path", "url", "pattern"];
  const subject = keys.map((key) => text(value, `${input}.${key}`)).find(Boolean);
  return [text(value, name), subject].filter(Boolean).join(": ");
}

export const readClaude: EventReader = (event) => {
  switch (text(event, "type")) {
    case "system":
      return text(event, "subtype") === "init" ? [{ conversation: text(event, "session_id") }] : [];
    case "assistant":
      return list(event, "message.content").map((block) =>
        text(block, "type") === "tool_use"
          ? { step: call(block, "name", "input") }
          : { said: text(block, "text") },
      );
    case "result": {
      const error = text(event, "result") || list(event, "errors").join("\n");
      return [
        ...cost(event, "total_cost_usd"),
        ...list(event, "permission_denials").map((it) => ({
          denied: call(it, "tool_name", "tool_input"),
        })),
        at(event, "is_error")
          ? { error: error || text(event, "subtype") }
          : { said: text(event, "result") },
      ];
    }
    default:
      return [];
  }
};

export const readCodex: EventReader = (event) => {
  const type = text(event, "type");
  if (type === "thread.started") return [{ conversation: text(event, "thread_id") }];
  if (type === "turn.failed") return [{ error: text(event, "error.message") || type }];
  // It goes on after these, as when it connects again.
  if (type === "error") return [{ step: text(event, "message") }];
  const command = text(event, "item.command");
  if (type === "item.started") return [{ step: command || text(event, "item.tool") }];
  if (type !== "item.completed") return [];
  if (text(event, "item.type") === "agent_message") return [{ said: text(event, "item.text") }];
  // A command whose approval was refused never ran, so it has no exit code.
  const wasRefused =
    /^(failed|declined)$/.test(text(event, "item.status")) && at(event, "item.exit_code") === null;
  if (command && wasRefused) return [{ denied: command }];
  return list(event, "item.changes").map((it) => ({
    step: `${text(it, "kind")}: ${text(it, "path")}`,
  }));
};

export const readGemini: EventReader = (event, steps) => {
  const id = text(event, "tool_id");
  switch (text(event, "type")) {
    case "init":
      return [{ conversation: text(event, "session_id") }];
    case "message":
      return text(event, "role") === "assistant"
        ? [{ said: text(event, "content"), goesOn: true }]
        : [];
    case "tool_use": {
      const step = call(event, "tool_name", "parameters");
      steps.set(id, step);
      return [{ step }];
    }
    case "tool_result":
      return /policy|not_registered/.test(text(event, "error.type"))
        ? [{ denied: steps.get(id) ?? id }]
        : [];
    case "result":
      return text(event, "status") === "success"
        ? []
        : [{ error: text(event, "error.message") || text(event, "status") }];
    default:
      return [];
  }
};

export const readCopilot: EventReader = (event, steps) => {
  const id = text(event, "data.toolCallId");
  switch (text(event, "type")) {
    case "assistant.message":
      return [{ said: text(event, "data.content") }];
    case "tool.execution_start": {
      const step = call(event, "data.toolName", "data.arguments");
      steps.set(id, step);
      return [{ step }];
    }
    case "tool.execution_complete":
      return text(event, "data.error.code") === "denied" ? [{ denied: steps.get(id) ?? id }] : [];
    case "session.error":
      return [{ error: text(event, "data.message") }];
    case "result":
      return [{ conversation: text(event, "sessionId") }];
    default:
      return [];
  }
};

export const readOpenCode: EventReader = (event) => {
  switch (text(event, "type")) {
    case "step_start":
      return [{ conversation: text(event, "sessionID") }];
    case "text":
      return [{ said: text(event, "part.text") }];
    case "tool_use": {
      const step = call(event, "part.tool", "part.state.input");
      return /rejected permission/.test(text(event, "part.state.error"))
        ? [{ denied: step }]
        : [{ step }];
    }
    case "step_finish":
      return cost(event, "part.cost");
    case "error":
      return [{ error: text(event, "error.data.message") || text(event, "error.name") }];
    default:
      return [];
  }
};
