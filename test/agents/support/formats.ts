// The four wire formats that coding agents speak, each reduced to messages in and one answer out.
import { randomUUID } from "node:crypto";

export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  text: string;
}

export type Answer = { text: string } | { tool: string; input: object; namespace?: string };

export interface Format {
  name: string;
  path: RegExp;
  messages(body): Message[];
  tools(body): string[];
  /** The answer as server-sent events. */
  stream(answer: Answer, body): object[];
  /** The answer to a request that asked for no stream. */
  whole(answer: Answer, body): object;
}

const id = (prefix: string) => `${prefix}_${randomUUID().replaceAll("-", "")}`;

const textOf = (content): string =>
  Array.isArray(content)
    ? content.map(textOf).join("\n")
    : typeof content === "string"
      ? content
      : (content?.text ?? "");

const roleOf = (role: string) =>
  (({ developer: "system", model: "assistant" })[role] ?? role) as Message["role"];

function anthropicMessage(answer: Answer, { model }) {
  return {
    id: id("msg"),
    type: "message",
    role: "assistant",
    model,
    content: [
      "tool" in answer
        ? { type: "tool_use", id: id("toolu"), name: answer.tool, input: answer.input }
        : { type: "text", text: answer.text },
    ],
    stop_reason: "tool" in answer ? "tool_use" : "end_turn",
    usage: { input_tokens: 100, output_tokens: 10 },
  };
}

const anthropic: Format = {
  name: "Anthropic Messages",
  path: /\/messages$/,
  messages: (body) => [
    { role: "system", text: textOf(body.system) },
    ...body.messages.flatMap(({ role, content }) =>
      [content]
        .flat()
        .map((block) =>
          block.type === "tool_result"
            ? { role: "tool", text: textOf(block.content) }
            : { role, text: textOf(block) },
        ),
    ),
  ],
  tools: (body) => (body.tools ?? []).map((tool) => tool.name),
  whole: anthropicMessage,
  stream(answer, body) {
    const { content, stop_reason, ...message } = anthropicMessage(answer, body);
    const [empty, delta] =
      "tool" in answer
        ? [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(answer.input) }]
        : [{ text: "" }, { type: "text_delta", text: answer.text }];
    return [
      { type: "message_start", message: { ...message, content: [], stop_reason: null } },
      { type: "content_block_start", index: 0, content_block: { ...content[0], ...empty } },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage: message.usage },
      { type: "message_stop" },
    ];
  },
};

function response(answer: Answer) {
  const item =
    "tool" in answer
      ? {
          type: "function_call",
          call_id: id("call"),
          name: answer.tool,
          namespace: answer.namespace,
          arguments: JSON.stringify(answer.input),
        }
      : {
          type: "message",
          role: "assistant",
          content: [{ type: "output_text", text: answer.text, annotations: [] }],
        };
  return {
    id: id("resp"),
    status: "completed",
    output: [{ id: id("item"), ...item }],
    usage: { input_tokens: 100, output_tokens: 10, total_tokens: 110 },
  };
}

const responses: Format = {
  name: "OpenAI Responses",
  path: /\/responses$/,
  messages: (body) => [
    { role: "system", text: textOf(body.instructions) },
    ...body.input.map((item) =>
      item.type?.endsWith("_output")
        ? { role: "tool", text: textOf(item.output) }
        : { role: roleOf(item.role ?? "assistant"), text: textOf(item.content) },
    ),
  ],
  tools: (body) =>
    (body.tools ?? []).flatMap(
      (tool) => tool.tools?.map((it) => `${tool.name}.${it.name}`) ?? tool.name ?? tool.type,
    ),
  whole: response,
  stream(answer) {
    const done = response(answer);
    return [
      { type: "response.created", response: { id: done.id } },
      { type: "response.output_item.done", output_index: 0, item: done.output[0] },
      { type: "response.completed", response: done },
    ];
  },
};

function completion(answer: Answer, { model }, key: "message" | "delta") {
  const said =
    "tool" in answer
      ? {
          tool_calls: [
            {
              index: 0,
              id: id("call"),
              type: "function",
              function: { name: answer.tool, arguments: JSON.stringify(answer.input) },
            },
          ],
        }
      : { content: answer.text };
  const finish_reason = "tool" in answer ? "tool_calls" : "stop";
  return {
    id: id("chatcmpl"),
    object: key === "delta" ? "chat.completion.chunk" : "chat.completion",
    created: 0,
    model,
    choices: [{ index: 0, [key]: { role: "assistant", ...said }, finish_reason }],
    usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
  };
}

const chat: Format = {
  name: "Chat Completions",
  path: /\/chat\/completions$/,
  messages: (body) =>
    body.messages.map(({ role, content }) => ({ role: roleOf(role), text: textOf(content) })),
  tools: (body) => (body.tools ?? []).map((tool) => (tool.function ?? tool.custom).name),
  whole: (answer, body) => completion(answer, body, "message"),
  stream: (answer, body) => [completion(answer, body, "delta")],
};

function candidates(answer: Answer) {
  const part =
    "tool" in answer ? { functionCall: { name: answer.tool, args: answer.input } } : answer;
  return {
    candidates: [{ index: 0, content: { role: "model", parts: [part] }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
  };
}

const gemini: Format = {
  name: "Gemini",
  path: /:(streamG|g)enerateContent$/,
  messages: (body) => [
    { role: "system", text: textOf(body.systemInstruction?.parts) },
    ...body.contents.flatMap(({ role, parts }) =>
      parts.map((part) =>
        part.functionResponse
          ? { role: "tool", text: JSON.stringify(part.functionResponse.response) }
          : { role: roleOf(role), text: textOf(part) },
      ),
    ),
  ],
  tools: (body) =>
    (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map((it) => it.name),
  whole: candidates,
  stream: (answer) => [candidates(answer)],
};

export const formats = [anthropic, responses, chat, gemini];
