const MAX_ANSWERS = 2000;

/** Remembers answers that never change for their key. A failure is not remembered. */
export function memo<T>(): (key: string, compute: () => Promise<T>) => Promise<T> {
  const answers = new Map<string, Promise<T>>();
  return (key, compute) => {
    let answer = answers.get(key);
    if (!answer) {
      if (answers.size >= MAX_ANSWERS) answers.clear();
      answer = compute();
      answers.set(key, answer);
      answer.catch(() => answers.delete(key));
    }
    return answer;
  };
}
