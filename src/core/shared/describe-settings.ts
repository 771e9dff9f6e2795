import { printable, t } from "./text";

/** What an approval would change, as lines for a person to review. */
export function describePending(pending: {
  files: string[];
  settings: object;
  removed: object;
}): string[] {
  const sections = [
    [
      t("From {0}:", pending.files.map(printable).join(", ")),
      ...describeSettings(pending.settings),
      ...Object.entries(pending.settings)
        .filter(([, value]) => Array.isArray(value) && value.length === 0)
        .map(([key]) => t("{0}: none, in place of your own", key)),
    ],
    [
      t("To be removed, as the checked-out files no longer have it:"),
      ...describeSettings(pending.removed),
    ],
  ];
  return sections
    .filter((lines) => lines.length > 1)
    .flatMap((lines) => ["", ...lines])
    .slice(1);
}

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
