import { cardElement } from "./card";
import { element } from "./dom";
import type { Board, Column } from "./protocol";

interface Shown {
  section: HTMLElement;
  count: HTMLElement;
  list: HTMLElement;
}

/** Redraws only the cards that have changed, so that the focus and a click under way stay. */
export class Columns {
  readonly element = element("main");
  private readonly shown = new Map<string, Shown>();
  private cards = new Map<string, HTMLElement>();

  show({ columns, labels }: Board): void {
    const known = this.cards;
    this.cards = new Map();
    for (const column of columns) {
      const { section, count, list } = this.shown.get(column.id) ?? this.add(column);
      const wanted = column.cards.map((card) => {
        const content = JSON.stringify(card);
        const made = known.get(content) ?? cardElement(card, labels);
        this.cards.set(content, made);
        return made;
      });
      count.textContent = String(wanted.length);
      section.classList.toggle("empty", wanted.length === 0);
      section.classList.toggle(
        "wide",
        column.cards.some(({ attempts }) => attempts.length > 1),
      );
      arrange(list, wanted);
    }
  }

  private add({ id, title, empty }: Column): Shown {
    const [count, list] = [element("span", { class: "count" }), element("ul", { tabindex: "-1" })];
    const section = element(
      "section",
      { class: id, "aria-label": title },
      element("h2", {}, `${title} `, count),
      element("p", { class: "hint" }, empty),
      list,
    );
    this.element.append(section);
    this.shown.set(id, { section, count, list });
    return { section, count, list };
  }
}

function arrange(list: HTMLElement, wanted: readonly Element[]): void {
  const stays = new Set(wanted);
  for (const child of [...list.children]) if (!stays.has(child)) child.remove();
  let next = list.firstElementChild;
  for (const card of wanted) {
    if (card === next) next = card.nextElementSibling;
    else list.insertBefore(card, next);
  }
}
