import { closeSync, fstatSync, openSync, readSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ifPresent, listIfPresent, readTextIfPresent, samePath } from "../system";
import { list, text } from "./events";

// No hook fires for Esc, for an agent's own dialogs, or for an answer to one. What the agents keep
// about their own sessions says more, and takes none of the user's settings away. It is no promised
// format, so whatever is not understood is passed over.

export interface Signal {
  /** `idle` is the end of a turn, and `asking` a dialog. `open` may be work or a dialog. */
  activity: "running" | "idle" | "asking" | "open";
  conversation?: string;
}

export interface WatchedRun {
  folder: string;
  /** The id that it was given, if it takes one. */
  conversation: string;
  isReopened: boolean;
  env: Record<string, string | undefined>;
  /** An empty folder that lasts as long as the run. */
  scratch: string;
  /** Gives the agent one more variable. */
  pass: (name: string, value: string) => void;
}

/** Called before the agent starts. What it returns gives the latest news, if there is any. */
export type SignalReader = (run: WatchedRun) => (() => Signal | undefined) | undefined;

const CLAUDE_ACTIVITIES = new Map<string, Signal["activity"]>([
  ["busy", "running"],
  ["idle", "idle"],
  ["waiting", "asking"],
]);

export const watchClaude: SignalReader = ({ conversation, env }) => {
  const folder = join(env.CLAUDE_CONFIG_DIR ?? join(homedir(), ".claude"), "sessions");
  const read = (name: string): unknown => parsed(readTextIfPresent(join(folder, name)) ?? "");
  const began = Date.now();
  let own: string | undefined;
  let last: string | undefined;
  return () => {
    // A killed run of the same conversation leaves its file. The id changes with /clear.
    own ??= listIfPresent(folder).find((name) => {
      const session = name.endsWith(".json") ? read(name) : undefined;
      const { startedAt = 0 } = (session ?? {}) as { startedAt?: number };
      return text(session, "sessionId") === conversation && startedAt >= began;
    });
    const session = own && read(own);
    if (!session || JSON.stringify(session) === last) return undefined;
    last = JSON.stringify(session);
    const activity = CLAUDE_ACTIVITIES.get(text(session, "status")) ?? "open";
    return { activity, conversation: text(session, "sessionId") };
  };
};

export const watchCodex: SignalReader = ({ folder, conversation, isReopened, env }) => {
  const root = join(env.CODEX_HOME ?? join(homedir(), ".codex"), "sessions");
  const inside = (parent: string): string[] =>
    listIfPresent(parent).flatMap((name) => (name.startsWith(".") ? [] : join(parent, name)));
  // A folder for each year, month and day.
  const newest = (parent: string): string[] => inside(parent).sort().slice(-1);
  const latestFiles = (): string[] => newest(root).flatMap(newest).flatMap(newest).flatMap(inside);
  const seen = new Set(latestFiles());
  const earlier =
    isReopened &&
    inside(root)
      .flatMap(inside)
      .flatMap(inside)
      .flatMap(inside)
      .find((file) => file.endsWith(`${conversation}.jsonl`));
  let news = earlier ? followLines(earlier, "end") : undefined;
  let id: string | undefined;
  return () => {
    for (const file of latestFiles().filter((it) => !seen.has(it))) {
      const [first] = followLines(file, "start")();
      if (!first) continue;
      seen.add(file);
      const isOwn =
        text(first, "payload.source") === "cli" && samePath(text(first, "payload.cwd"), folder);
      if (isOwn) [id, news] = [text(first, "payload.id"), followLines(file, "start")];
    }
    const last = (news?.() ?? [])
      .map((line) => text(line, "payload.type"))
      .findLast((type) => /^(task_started|task_complete|turn_aborted)$/.test(type));
    // Its requests for approval are not recorded.
    return last
      ? { activity: last === "task_started" ? "open" : "idle", conversation: id }
      : undefined;
  };
};

export const watchCopilot: SignalReader = ({ conversation, env }) => {
  const home = env.COPILOT_HOME ?? join(homedir(), ".copilot");
  const news = followLines(join(home, "session-state", conversation, "events.jsonl"), "end");
  const activityOf = (event: unknown): Signal["activity"] | undefined => {
    const type = text(event, "type");
    if (type === "permission.requested") return "asking";
    if (type === "abort" || type === "session.error") return "idle";
    if (type === "assistant.message" && !text(event, "data.parentToolCallId"))
      return list(event, "data.toolRequests").length === 0 ? "idle" : undefined;
    const goesOn = /^(user\.message|assistant\.turn_start|permission\.completed)$/.test(type);
    return goesOn ? "open" : undefined;
  };
  return () => {
    const activity = news().map(activityOf).findLast(Boolean);
    return activity && { activity };
  };
};

/** OpenCode keeps its sessions in a database, but tells a plugin of them. */
const OPENCODE_PLUGIN = `import { appendFileSync } from "node:fs";
const subagents = new Set();
export const Report = async () => ({
  event: async ({ event: { type, properties: { info, sessionID, status } = {} } }) => {
    if (type === "session.created" && info.parentID) subagents.add(info.id);
    const isAboutDialog = /^(permission|question)\\./.test(type);
    if (!isAboutDialog && (type !== "session.status" || subagents.has(sessionID))) return;
    const line = JSON.stringify(isAboutDialog ? { type } : { type: status.type, sessionID });
    appendFileSync(new URL("events.jsonl", import.meta.url), line + "\\n");
  },
});
`;

export const watchOpenCode: SignalReader = ({ env, scratch, pass }) => {
  // The user's own extra configuration comes first.
  if (env.OPENCODE_CONFIG) return undefined;
  const [plugin, config] = [join(scratch, "report.mjs"), join(scratch, "opencode.json")];
  writeFileSync(plugin, OPENCODE_PLUGIN);
  writeFileSync(config, JSON.stringify({ plugin: [pathToFileURL(plugin).href] }));
  pass("OPENCODE_CONFIG", config);
  const news = followLines(join(scratch, "events.jsonl"), "start");
  let conversation: string | undefined;
  return () => {
    const events = news();
    if (events.length === 0) return undefined;
    conversation = events.map((it) => text(it, "sessionID")).findLast(Boolean) ?? conversation;
    const type = text(events.at(-1), "type");
    if (type.endsWith(".asked")) return { activity: "asking", conversation };
    return { activity: type === "idle" ? "idle" : "running", conversation };
  };
};

/** Returns what gives the whole lines of JSON that a file has gained since the last call. */
function followLines(file: string, from: "start" | "end"): () => unknown[] {
  let offset = from === "end" ? (ifPresent(() => statSync(file).size) ?? 0) : 0;
  return () => {
    const handle = ifPresent(() => openSync(file, "r"));
    if (typeof handle !== "number") return [];
    try {
      const added = Buffer.alloc(Math.max(0, fstatSync(handle).size - offset));
      const length = readSync(handle, added, 0, added.length, offset);
      const whole = added.subarray(0, added.subarray(0, length).lastIndexOf("\n") + 1);
      offset += whole.length;
      return whole.toString().split("\n").map(parsed).filter(Boolean);
    } finally {
      closeSync(handle);
    }
  };
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
