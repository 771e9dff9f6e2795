import { t } from "../shared";

const SHOWN = 10;

/** Paths for a message, one a line. The error's details hold all of them. */
export function fileList(paths: readonly string[]): string {
  const more = paths.length > SHOWN ? [t("and {0} more", paths.length - SHOWN)] : [];
  return [...paths.slice(0, SHOWN), ...more].join("\n");
}
