import { stripVTControlCharacters } from "node:util";
import { shorten } from "../shared";
import type { EventReader, TurnEvent } from "./events";

const SUMMARY_LENGTH = 2000;
const STEP_LENGTH = 200;
const SUMMARY_LINES = 10;
const MAX_PERMISSIONS = 20;
/** An event can hold a whole file. A longer one is passed over. */
const MAX_EVENT_LENGTH = 16_000_000;

export interface TranscriptListener {
  /** Output as a person can read it. */
  write(text: string): void;
  onStep(step: string): void;
  onConversation(id: string): void;
}

/** Follows one turn's output: an agent's events, or plain text where there is no reader. */
export class Transcript {
  cost: number | null = null;
  error: string | null = null;
  readonly permissions = new Set<string>();
  private said = "";
  private isSpeaking = false;
  private partialLine = "";
  private readonly plain = { output: "", errors: "" };
  private readonly steps = new Map<string, string>();

  constructor(
    private readonly read: EventReader | undefined,
    private readonly listener: TranscriptListener,
  ) {}

  hear(text: string): void {
    if (!this.read) {
      this.hearPlain(text, "output");
      return;
    }
    const [first = "", ...rest] = text.split("\n");
    const lines = [this.partialLine + first, ...rest];
    this.partialLine = lines.pop() ?? "";
    if (this.partialLine.length > MAX_EVENT_LENGTH) this.partialLine = "";
    for (const line of lines) this.hearLine(line, this.read);
  }

  hearPlain(text: string, stream: "output" | "errors"): void {
    this.plain[stream] = (this.plain[stream] + text).slice(-2 * SUMMARY_LENGTH);
    this.listener.write(text);
    const step = lastLinesOf(text, 1);
    if (step && !this.read) this.listener.onStep(shorten(step, STEP_LENGTH));
  }

  end(): void {
    if (this.read) this.hear("\n");
    this.endSpeech();
  }

  isConversationLost(): boolean {
    const told = `${this.error ?? ""}\n${this.plain.errors}`;
    const lost =
      /no (\w+ )?(conversation|session|rollout)s?\b.*(found|matched)|(session|thread) not found|invalid session/i;
    return this.said === "" && lost.test(told);
  }

  /** Its last words, or after a failure the cause. */
  summary(hasFailed: boolean): string | null {
    const output = this.said.trim() || lastLinesOf(this.plain.output, SUMMARY_LINES);
    const cause = hasFailed && (this.error ?? lastLinesOf(this.plain.errors, SUMMARY_LINES));
    return shorten(stripVTControlCharacters(cause || output), SUMMARY_LENGTH) || null;
  }

  private hearLine(line: string, read: EventReader): void {
    let event: unknown;
    try {
      event = JSON.parse(line);
    } catch {
      if (line.trim()) this.hearPlain(`${line}\n`, "output");
      return;
    }
    for (const meaning of read(event, this.steps)) this.take(meaning);
  }

  private take(event: TurnEvent): void {
    if ("conversation" in event) this.listener.onConversation(event.conversation);
    else if ("cost" in event) this.cost = (this.cost ?? 0) + event.cost;
    else if ("said" in event) this.say(event.said, event.goesOn ?? false);
    else if ("error" in event) {
      this.error = event.error;
      if (event.error !== this.said) this.note(`Error: ${event.error}`);
    } else if ("denied" in event) {
      const wanted = shorten(event.denied, STEP_LENGTH);
      if (this.permissions.size < MAX_PERMISSIONS) this.permissions.add(wanted);
      this.note(`Not permitted: ${wanted}`);
    } else if (event.step) {
      const step = shorten(event.step.replace(/\s+/g, " "), STEP_LENGTH);
      this.note(`> ${step}`);
      this.listener.onStep(step);
    }
  }

  private say(text: string, goesOn: boolean): void {
    // Claude Code repeats its last message as the result.
    if (!text || (!goesOn && text === this.said)) return;
    this.said = this.isSpeaking ? (this.said + text).slice(0, 2 * SUMMARY_LENGTH) : text;
    this.isSpeaking = true;
    this.listener.write(text);
    if (!goesOn) this.endSpeech();
  }

  private note(line: string): void {
    this.endSpeech();
    this.listener.write(`${line}\n`);
  }

  private endSpeech(): void {
    if (this.isSpeaking) this.listener.write("\n");
    this.isSpeaking = false;
  }
}

function lastLinesOf(text: string, count: number): string {
  const lines = stripVTControlCharacters(text)
    .trim()
    .split(/\r?\n|\r/);
  return lines.slice(-count).join("\n").slice(-SUMMARY_LENGTH);
}
