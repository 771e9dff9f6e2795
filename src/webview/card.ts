import { button, element, icon } from "./dom";
import { host } from "./host";
import type { Board, Card, Fact } from "./protocol";

type Labels = Board["labels"];

export function nameOf({ number, title }: Card): string {
  return `${number} ${title}`.trim();
}

export function cardElement(card: Card, labels: Labels): HTMLElement {
  const { key, number, title, attempts, editable } = card;
  const tool = (type: "edit" | "more"): HTMLElement =>
    button(
      { class: "tool", title: labels[type], "aria-label": labels[type], "data-part": type },
      () => host.postMessage({ type, key }),
      icon(type),
    );
  const attempt = (it: Card): HTMLElement =>
    element(
      "div",
      { class: "attempt", role: "group", "aria-label": it.title },
      element("h4", {}, it.title),
      ...details(it),
      stepOf(it),
    );
  const spoken = [nameOf(card), ...card.facts.map(({ text }) => text)].join(", ");
  return element(
    "li",
    { class: "card", "data-key": key, "aria-label": spoken },
    element("h3", { title }, !!number && element("span", { class: "number" }, `${number} `), title),
    ...details(card),
    attempts.length > 0 && element("div", { class: "attempts" }, ...attempts.map(attempt)),
    stepOf(card),
    element("div", { class: "tools" }, editable && tool("edit"), tool("more")),
  );
}

function details({ key, facts, message }: Card): (HTMLElement | false)[] {
  return [
    ...facts.map((fact) => factElement(key, fact)),
    !!message && element("p", { class: "message", title: message }, message),
  ];
}

function factElement(key: string, { action, text, tone, tooltip, ...fact }: Fact): HTMLElement {
  const words = action
    ? button({ class: "link", "data-part": `${key} ${action}` }, () => run(key, action), text)
    : element("span", {}, text);
  const attributes = { class: `fact ${tone ?? "plain"}`, title: tooltip ?? text };
  return element("div", attributes, icon(fact.icon), words);
}

function stepOf({ key, step }: Card): HTMLElement | null {
  return (
    step &&
    button({ class: "step", "data-part": `${key} ${step.id}` }, () => run(key, step.id), step.label)
  );
}

function run(key: string, action: string): void {
  host.postMessage({ type: "run", key, action });
}
