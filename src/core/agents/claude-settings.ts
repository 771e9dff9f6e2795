import * as jsonc from "jsonc-parser";
import { mkdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import * as z from "zod/mini";
import { excludePath } from "../git";
import type { Repository } from "../repository";
import { hasErrorCode, invalid, refused, shellWord } from "../shared";
import { canonical, ifPresent, slashed, writeAtomically, writeLauncher } from "../system";

export interface InstalledHooks {
  file: string;
  changed: boolean;
}

const HOOKS = {
  WorktreeCreate: "hook create",
  WorktreeRemove: "hook remove",
  SessionStart: "hook session",
  SubagentStop: "hook subagent",
  PreToolUse: "hook subagent",
};
const MATCHERS: Partial<typeof HOOKS> = { PreToolUse: "SendMessage" };
const FILES = { own: ".claude/settings.local.json", shared: ".claude/settings.json" };

const groups = z.optional(
  z.array(z.object({ hooks: z.array(z.object({ command: z.optional(z.string()) })) })),
);
const settingsSchema = z.object({
  hooks: z.optional(
    z.object({
      WorktreeCreate: groups,
      WorktreeRemove: groups,
      SessionStart: groups,
      SubagentStop: groups,
      PreToolUse: groups,
    }),
  ),
});

interface Settings {
  file: string;
  byteOrderMark: string;
  text: string;
  hooks: z.infer<typeof settingsSchema>["hooks"];
}

/** Hands Claude Code's worktrees to us, in the user's own settings or in those that the team shares. */
export function installClaudeHooks(repo: Repository, scope: keyof typeof FILES): InstalledHooks {
  const checkout = repo.mainPath ?? repo.currentPath;
  if (!checkout) throw invalid("no_checkout", "Run this in a checkout, not in a bare repository.");
  const both = {
    own: readSettings(join(checkout, FILES.own)),
    shared: readSettings(join(checkout, FILES.shared)),
  };
  const { file, byteOrderMark, text } = both[scope];
  const missing = (Object.keys(HOOKS) as (keyof typeof HOOKS)[]).filter((event) => {
    const [own, shared] = [hasOurHook(both.own, event), hasOurHook(both.shared, event)];
    return !shared && !(own && scope === "own");
  });

  // A path on this machine is no use to the rest of the team.
  const { cliScript } = repo.host;
  const launcher = scope === "own" && cliScript ? `${writeLauncher(cliScript)}/wtask` : "wtask";
  const program = shellWord(slashed(launcher));
  if (missing.length === 0) return { file, changed: false };
  const edited = missing.reduce(
    (sofar, event) =>
      append(sofar, ["hooks", event], {
        matcher: MATCHERS[event],
        hooks: [{ type: "command", command: `${program} ${HOOKS[event]}` }],
      }),
    text,
  );
  if (scope === "own") excludePath(repo.commonDir, FILES.own);
  mkdirSync(dirname(file), { recursive: true });
  const mode = ifPresent(() => statSync(file))?.mode ?? 0o666;
  writeAtomically(canonical(file), byteOrderMark + edited, { mode });
  return { file, changed: true };
}

/** Whether a hook of the user's may send a subagent back to work, while ours hears that it stops. */
export function mayHoldSubagents(project: string): boolean {
  const { CLAUDE_CONFIG_DIR = join(homedir(), ".claude") } = process.env;
  return [
    join(CLAUDE_CONFIG_DIR, "settings.json"),
    join(project, FILES.own),
    join(project, FILES.shared),
  ]
    .flatMap((file) => readSettings(file).hooks?.SubagentStop ?? [])
    .some(({ hooks }) => hooks.some(({ command }) => !command?.endsWith(HOOKS.SubagentStop)));
}

/** Claude Code runs every hook of an event, and two would each make a worktree. */
function hasOurHook({ file, hooks }: Settings, event: keyof typeof HOOKS): boolean {
  const all = hooks?.[event]?.flatMap((group) => group.hooks) ?? [];
  const ours = new RegExp(`wtask'? ${HOOKS[event]}$`);
  if (all.some(({ command }) => ours.test(command ?? ""))) return true;
  if (all.length === 0 || !event.startsWith("Worktree")) return false;
  throw refused("hook_taken", `${file} already has another ${event} hook.`, {
    hint: "Take it out, then run this again.",
  });
}

function readSettings(file: string): Settings {
  const unreadable = (cause: string): Error =>
    invalid("invalid_settings", `${file} was left as it is: ${cause}`);
  let whole: string;
  try {
    const bytes = ifPresent(() => readFileSync(file)) ?? Buffer.of();
    whole = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (error) {
    if (!hasErrorCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA")) throw error;
    throw unreadable("it is not saved as UTF-8.");
  }
  const byteOrderMark = whole.startsWith("\ufeff") ? "\ufeff" : "";
  const text = whole.trim() === "" ? "{}\n" : whole.slice(byteOrderMark.length);
  const errors: jsonc.ParseError[] = [];
  const parsed = settingsSchema.safeParse(jsonc.parse(text, errors, { allowTrailingComma: true }));
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split("\n").length;
    throw unreadable(`line ${line} is not JSON (${jsonc.printParseErrorCode(errors[0].error)}).`);
  }
  if (parsed.success) return { file, byteOrderMark, text, hooks: parsed.data.hooks };
  const where = parsed.error.issues[0]?.path.join(".") || "the top level";
  throw unreadable(`${where} does not have the form that Claude Code expects.`);
}

/** Adds to a list, and lays out the new text only. */
function append(text: string, list: string[], value: object): string {
  const [edit] = jsonc.modify(text, [...list, -1], value, { isArrayInsertion: true });
  if (!edit) return text;
  const added = jsonc.applyEdits(text, [edit]);
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const end = edit.offset + edit.content.length;
  const layout = jsonc
    .format(added, undefined, { insertSpaces: !indent.includes("\t"), tabSize: indent.length })
    .filter(({ offset, length }) => offset >= edit.offset && offset + length <= end);
  return jsonc.applyEdits(added, layout);
}
