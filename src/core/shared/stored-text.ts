import { t } from "./text";

/** What we write into leases and the ledger ourselves. It is stored in English, whoever writes it. */
const OWN_TEXTS = new Map([
  ["setup", () => t("setup")],
  ["verification", () => t("verification")],
  ["a window", () => t("a window")],
  ["It was temporary and idle.", () => t("It was temporary and idle.")],
  ["Its folder was missing.", () => t("Its folder was missing.")],
  ["Changed by an isolated run", () => t("Changed by an isolated run")],
]);

/** Our own stored words in the reader's language. A user's text stays as it is. */
export function translateStored(text: string): string {
  return OWN_TEXTS.get(text)?.() ?? text;
}
