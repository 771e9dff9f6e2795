import type { Row, Target } from "./scenario";

export const tableHead =
  "| Work | Repository | Ours | Against | Theirs | Theirs ÷ ours | Target |\n" +
  "| --- | --- | --: | --- | --: | --: | --- |";

export function formatRow(row: Row, size: string): string {
  const { work, ours, against, target, unit = "ms" } = row;
  const amount = (figure: number): string =>
    `${figure.toLocaleString("en-US", { maximumFractionDigits: figure < 10 ? 1 : 0 })} ${unit}`;
  const comparison = against
    ? [against[0], amount(against[1]), `${(against[1] / ours).toFixed(2)}×`]
    : ["", "", ""];
  let outcome = "";
  if (target) {
    const { text, limit } = explain(target, against?.[1] ?? NaN, amount);
    outcome = `${text}: ${ours <= limit ? "met" : `**missed** by ${amount(ours - limit)}`}`;
  }
  return `| ${[work, size, amount(ours), ...comparison, outcome].join(" | ")} |`;
}

function explain(
  target: Target,
  theirs: number,
  amount: (figure: number) => string,
): { text: string; limit: number } {
  if ("timesFaster" in target) {
    const { timesFaster, orAtMost = 0 } = target;
    return {
      text: `${timesFaster}× faster${orAtMost ? `, or at most ${amount(orAtMost)}` : ""}`,
      limit: Math.max(theirs / timesFaster, orAtMost),
    };
  }
  if ("atMostTimes" in target) {
    return { text: `at most ${target.atMostTimes}× as much`, limit: theirs * target.atMostTimes };
  }
  if ("atMostExtra" in target) {
    return {
      text: `at most ${amount(target.atMostExtra)} more`,
      limit: theirs + target.atMostExtra,
    };
  }
  return { text: `at most ${amount(target.atMost)}`, limit: target.atMost };
}
