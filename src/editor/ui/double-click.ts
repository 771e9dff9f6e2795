// VS Code runs a button's command for each half of a double click. Every command passes here.

/** The usual limit of Windows and macOS. */
const DOUBLE_CLICK_MS = 500;

/** After these, the second half of a double click can land on the next row's button. */
const MOVES_ITS_ROW = [
  "remove",
  "restore",
  "keep",
  "enterTask",
  "startAgent",
  "completeTask",
  "reopenTask",
];

interface Click {
  command: string;
  target: unknown;
  at: number;
  state: "running" | "notifying" | "done";
}

const clicks = new Set<Click>();

export interface Call {
  command: string;
  /** Equal for two calls on the same thing. */
  target: unknown;
  isOnRow: boolean;
}

/** Runs it, unless the same call is still at work or was made a moment ago. */
export async function unlessRepeated(call: Call, run: () => unknown): Promise<unknown> {
  if ([...clicks].some((earlier) => repeats(call, earlier))) return undefined;
  for (const earlier of clicks) if (earlier.state === "done") clicks.delete(earlier);
  const click: Click = { ...call, at: performance.now(), state: "running" };
  clicks.add(click);
  try {
    return await run();
  } finally {
    click.state = "done";
  }
}

function repeats({ command, target, isOnRow }: Call, earlier: Click): boolean {
  if (command !== earlier.command) return false;
  const isRecent = performance.now() - earlier.at < DOUBLE_CLICK_MS;
  // From the palette, the same command may be meant for something else.
  const isAtWork = earlier.state === "running" && target !== undefined;
  if (target === earlier.target) return isRecent || isAtWork;
  return isOnRow && isRecent && MOVES_ITS_ROW.includes(command);
}

/** A command may wait for a notification that nobody ever answers, and must not stay unusable. */
export function noteNotification(): void {
  for (const click of clicks) if (click.state === "running") click.state = "notifying";
}

/** The user has gone on to something else, so the next click is a new one. */
export function forgetClicks(): void {
  clicks.clear();
}
