import { setTimeout as sleep } from "node:timers/promises";
import type { Locator } from "playwright-core";

/** How long any one step may take. Lower it with WTASK_PATIENCE, in seconds, to fail sooner. */
export const patienceMs = Number(process.env.WTASK_PATIENCE ?? 90) * 1000;

/** A string matches any text that contains it. */
export type Text = string | RegExp;

export function matches(actual: string, expected: Text) {
  return typeof expected === "string" ? actual.includes(expected) : expected.test(actual);
}

/** Reads until the value is as wanted, and returns it. A failure shows the last value read. */
export async function until<T>(read: () => Promise<T>, wanted: (value: T) => unknown, what = "") {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    const value = await read();
    if (wanted(value)) return value;
    if (Date.now() > deadline) {
      throw new Error(`Never saw ${what || wanted}. Last saw: ${JSON.stringify(value, null, 2)}`);
    }
    await sleep(100);
  }
}

/** Waits for one of the texts to match, and returns it. */
export async function untilOneMatches(read: () => Promise<string[]>, expected: Text, what: string) {
  const isExpected = (text: string) => matches(text, expected);
  const texts = await until(read, (texts) => texts.some(isExpected), `${what} with ${expected}`);
  return texts.find(isExpected);
}

/** What each element shows, on one line. */
export async function textsOf(locator: Locator) {
  return (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
}
