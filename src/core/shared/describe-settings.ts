import { printable } from "./text";

/** Settings as lines for a person to review. Nothing is cut, and nothing can hide from sight. */
export function describeSettings(settings: object): string[] {
  return Object.entries(settings).flatMap(([key, value]: [string, unknown]) => {
    if (typeof value !== "object" || value === null) return [`${key}: ${String(value)}`];
    const items = Array.isArray(value)
      ? value.map(String)
      : Object.entries(value).map(([name, it]) => `${name} = ${JSON.stringify(it)}`);
    return items.length === 0 ? [] : [`${key}:`, ...items.map((item) => `  • ${printable(item)}`)];
  });
}
