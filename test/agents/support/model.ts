// A stand-in for a model's API on loopback, which answers as a test's script says.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { formats, type Answer, type Format, type Message } from "./formats";

export interface ModelRequest {
  format: string;
  messages: Message[];
  tools: string[];
  /** All that the user has said in this conversation. */
  said: string;
  /** What each tool call gave. */
  results: string[];
  /** Settles when the answer is sent, or the agent hangs up. */
  closed: Promise<unknown>;
}

/** Text ends the turn. `shell` calls the agent's own tool for commands. `status` is an API error. */
export type Reply = string | { shell: string } | { status: number } | Answer;
export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

/** Gives these replies in order, in each conversation. The last is repeated. */
export function inOrder(...replies: (Reply | Script)[]): Script {
  return (request) => {
    const given = request.messages.filter(({ role }) => role === "assistant").length;
    const reply = replies[Math.min(given, replies.length - 1)];
    return typeof reply === "function" ? reply(request) : reply;
  };
}

/** A model that is still thinking. */
export const never = () => new Promise<Reply>(() => {});

export async function startModel(script: Script) {
  const requests: ModelRequest[] = [];

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const { pathname } = new URL(incoming.url, "http://127.0.0.1");
    const format = formats.find(({ path }) => path.test(pathname));
    if (!format || incoming.method !== "POST") return fail(response, 404, "Not found");
    const body = (await json(incoming)) as { stream?: boolean };
    const request = readRequest(format, body, response);
    // A request with no tools is the agent's own, such as for a title.
    const isTurn = request.tools.length > 0;
    if (isTurn) requests.push(request);
    const reply = isTurn ? await script(request) : "Title";
    if (typeof reply === "object" && "status" in reply)
      return fail(response, reply.status, "The stand-in model failed, as scripted");
    const answer = answerFor(reply, request.tools);
    if (!body.stream && !pathname.includes(":stream"))
      return send(response, 200, format.whole(answer, body));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of format.stream(answer, body)) {
      if ("type" in event) response.write(`event: ${event.type}\n`);
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
    response.end(format.name === "Chat Completions" ? "data: [DONE]\n\n" : "");
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch((error) => fail(response, 400, String(error)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}

function readRequest(format: Format, body: object, response: ServerResponse): ModelRequest {
  const messages = format.messages(body);
  const from = (role: string) => messages.filter((it) => it.role === role).map((it) => it.text);
  return {
    format: format.name,
    messages,
    tools: format.tools(body),
    said: from("user").join("\n"),
    results: from("tool"),
    closed: new Promise((resolve) => response.on("close", resolve)),
  };
}

function answerFor(reply: Exclude<Reply, { status: number }>, tools: string[]): Answer {
  if (typeof reply === "string") return { text: reply };
  if (!("shell" in reply)) return reply;
  if (tools.includes("exec_command")) return { tool: "exec_command", input: { cmd: reply.shell } };
  const tool = tools.find((name) => /^(bash|shell_command|run_shell_command)$/i.test(name));
  if (!tool) throw new Error(`No tool for commands among ${tools.join(", ")}`);
  return { tool, input: { command: reply.shell, description: "Run a command" } };
}

function fail(response: ServerResponse, status: number, message: string) {
  send(response, status, { type: "error", error: { type: "invalid_request_error", message } });
}

function send(response: ServerResponse, status: number, body: object) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}
