const MAX_ANSWERS = 2000;

export interface Memo<T> {
  (key: string, compute: () => Promise<T>): Promise<T>;
  has(key: string): boolean;
}

/** Remembers answers that never change for their key. A failure is not remembered. */
export function memo<T>(): Memo<T> {
  const answers = new Map<string, Promise<T>>();
  const remember = (key: string, compute: () => Promise<T>): Promise<T> => {
    let answer = answers.get(key);
    if (!answer) {
      if (answers.size >= MAX_ANSWERS) answers.clear();
      answer = compute();
      answers.set(key, answer);
      answer.catch(() => answers.delete(key));
    }
    return answer;
  };
  return Object.assign(remember, { has: (key: string) => answers.has(key) });
}
