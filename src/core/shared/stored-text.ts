import { t } from "./text";

/** What we write into leases and the ledger ourselves. It is stored in English, whoever writes it. */
const OWN_TEXTS = new Map([
  ["setup", () => t("setup")],
  ["verification", () => t("verification")],
  ["a window", () => t("a window")],
]);

/** Our own stored words in the reader's language. A user's text stays as it is. */
export function translateStored(text: string): string {
  return OWN_TEXTS.get(text)?.() ?? text;
}
