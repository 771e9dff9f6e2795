// A terminal that a test types into and reads, which tmux draws.
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { eventually, temporaryFolder } from "../../support/sandbox";

/** Runs the command in a tmux server of its own. The screen stays when the command has ended. */
export function openTerminal(env: NodeJS.ProcessEnv, cwd: string, ...command: string[]) {
  const server = ["-S", join(temporaryFolder(), "socket"), "-f", "/dev/null"];
  const tmux = (...args: string[]) =>
    execFileSync("tmux", [...server, ...args], { env, cwd, encoding: "utf8", stdio: "pipe" });
  const wrapper = ["bash", "-c", 'unset TMUX TMUX_PANE; "$@"; echo "Exit code $?"; read', "bash"];
  tmux("new-session", "-d", "-x", "200", "-y", "60", ...wrapper, ...command);
  const screen = () => tmux("capture-pane", "-p", "-J", "-S", "-");
  const shows = (pattern: RegExp) =>
    eventually(() => pattern.exec(screen())).catch((cause) => {
      throw new Error(`The terminal never showed ${pattern}:\n${screen().trim()}`, { cause });
    });
  const press = (key: string) => void tmux("send-keys", key);
  return {
    screen,
    shows,
    press,
    /** Pasted, because Codex takes fast typing for a paste, and the Enter for a part of it. */
    async enter(text: string) {
      tmux("set-buffer", text, ";", "paste-buffer", "-p");
      await shows(new RegExp(RegExp.escape(text)));
      press("Enter");
    },
    /** A dialog drops the keys that come just after it appears. */
    async choose(key: string, outcome: RegExp) {
      const again = setInterval(() => /esc to cancel/i.test(screen()) && press(key), 1500);
      await shows(outcome).finally(() => clearInterval(again));
    },
    close: () => void spawnSync("tmux", [...server, "kill-server"], { env }),
  };
}
