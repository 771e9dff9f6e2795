export type MessageValue = string | number;
export type Translator = (template: string, ...values: MessageValue[]) => string;

let translate: Translator = (template, ...values) =>
  template.replace(/\{(\d+)\}/g, (_, index: string) => String(values[Number(index)]));

/** Text for a person. The template must be a literal: translations are looked up by it. */
export function t(template: string, ...values: MessageValue[]): string {
  return translate(template, ...values);
}

/** Returns the one that it replaces. */
export function useTranslator(translator: Translator): Translator {
  const replaced = translate;
  translate = translator;
  return replaced;
}

/** Spells out line breaks, terminal escapes and direction overrides, so that text stays one inert line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === "\n" ? "\\n" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** The lines of a message. Git and other programs indent theirs with tabs. */
export function linesOf(message: string): string[] {
  return message.replaceAll("\t", "  ").split(/\r?\n/);
}

/** One word of a command that a hint suggests, so that pasting it runs nothing else. */
export function shellWord(text: string): string {
  return /^[\w./+:@-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Cuts between characters, never inside a surrogate pair. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function formatBytes(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  const value = bytes / 1000 ** power;
  return `${value.toFixed(power > 0 && value < 10 ? 1 : 0)} ${String(units[power])}`;
}
