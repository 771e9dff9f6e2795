export const PORTS_PER_WORKTREE = 10;

export interface PlaceholderValues {
  name: string;
  id: string;
  port: number;
  tmp: string;
}

// Only lower case is ours, so that `${HOME}` stays as it is for whatever reads the variable.
const PLACEHOLDER = /\$\{([a-z][^${}]*)\}/g;
const KNOWN = /^(?:(name|id|tmp)|port(?: *\+ *(\d))?)$/;

export function expandPlaceholders(text: string, values: PlaceholderValues): string {
  return text.replace(PLACEHOLDER, (whole, inner: string) => {
    const known = KNOWN.exec(inner);
    if (!known) return whole;
    const [, word, offset = "0"] = known;
    return String(word ? values[word as keyof PlaceholderValues] : values.port + Number(offset));
  });
}

export function hasPlaceholder(text: string): boolean {
  return text.search(PLACEHOLDER) >= 0;
}

export function unknownPlaceholder(text: string): string | undefined {
  return [...text.matchAll(PLACEHOLDER)].find(([, inner = ""]) => !KNOWN.test(inner))?.[0];
}
