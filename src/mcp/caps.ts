/** The most text that one answer carries, in characters. */
export const MAX_OUTPUT_LENGTH = 50_000;

export interface Page<T> {
  items: T[];
  truncated: boolean;
  next_offset: number | null;
}

/** The items from `offset` on that fit in one answer; always at least one. */
export function pageOf<T>(all: readonly T[], offset = 0, room = MAX_OUTPUT_LENGTH): Page<T> {
  let end = offset;
  for (let used = 0; end < all.length; end++) {
    used += JSON.stringify(all[end]).length;
    if (used > room && end > offset) break;
  }
  const truncated = end < all.length;
  return { items: all.slice(offset, end), truncated, next_offset: truncated ? end : null };
}

/** Keeps the start and the end of a command's output, in the same memory however long it is. */
export class CappedOutput {
  private head = "";
  private tail = "";
  private length = 0;

  readonly add = (text: string): void => {
    const half = MAX_OUTPUT_LENGTH / 2;
    const room = half - this.head.length;
    this.length += text.length;
    this.head += text.slice(0, room);
    this.tail = (this.tail + text.slice(room)).slice(-half);
  };

  result(): { output: string; truncated: boolean } {
    const cut = this.length - this.head.length - this.tail.length;
    if (cut === 0) return { output: this.head + this.tail, truncated: false };
    const output = `${this.head}\n[truncated: ${cut} characters left out]\n${this.tail}`;
    return { output: output.replace(/\p{Surrogate}/gu, ""), truncated: true };
  }
}

/** The start of `rest`, which is a longer text from `offset` on. No character is cut in two. */
export function textPage(
  rest: string,
  offset: number,
): Omit<Page<never>, "items"> & { text: string } {
  const text = rest.slice(0, MAX_OUTPUT_LENGTH).replace(/[\ud800-\udbff]$/, "");
  const truncated = text.length < rest.length;
  return { text, truncated, next_offset: truncated ? offset + text.length : null };
}
