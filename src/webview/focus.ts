/** The board is one stop for Tab, and its current card's buttons are the next. Arrows move on. */
export class Focus {
  private key: string | undefined;

  constructor(private readonly board: HTMLElement) {
    board.addEventListener("focusin", () => {
      this.key = focusedCard()?.dataset.key ?? this.key;
      this.markStops();
    });
    board.addEventListener("keydown", (event) => this.move(event));
  }

  /** Follows the focused card through a redraw, also into another column. */
  keptOver(redraw: () => void): void {
    const before = document.hasFocus() && focusedCard() ? document.activeElement : null;
    redraw();
    this.markStops();
    if (!(before instanceof HTMLElement) || before === document.activeElement) return;
    const card = this.current();
    const same = [...(card?.querySelectorAll("button") ?? [])].find(
      ({ dataset }) => card?.dataset.key === this.key && dataset.part === before.dataset.part,
    );
    (same ?? card)?.focus();
  }

  goTo(key = this.key): void {
    this.key = key;
    this.current()?.focus();
  }

  private current(): HTMLElement | undefined {
    const cards = cardsIn(this.board);
    const urgent = this.board.querySelector<HTMLElement>(".needs_you .card");
    return cards.find(({ dataset }) => dataset.key === this.key) ?? urgent ?? cards[0];
  }

  private markStops(): void {
    const current = this.current();
    for (const card of cardsIn(this.board)) {
      const index = card === current ? "0" : "-1";
      if (card.getAttribute("tabindex") === index) continue;
      for (const it of [card, ...card.querySelectorAll("button")])
        it.setAttribute("tabindex", index);
    }
  }

  private move(event: KeyboardEvent): void {
    const card = focusedCard();
    if (!card || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const columns = [...this.board.children].map(cardsIn).filter(({ length }) => length > 0);
    const across = columns.findIndex((cards) => cards.includes(card));
    const own = columns[across] ?? [];
    const down = own.indexOf(card);
    const beside = (cards?: HTMLElement[]): HTMLElement | undefined =>
      cards?.[down] ?? cards?.at(-1);
    const targets: Record<string, HTMLElement | undefined> = {
      ArrowUp: own[down - 1],
      ArrowDown: own[down + 1],
      ArrowLeft: beside(columns[across - 1]),
      ArrowRight: beside(columns[across + 1]),
      Home: own[0],
      End: own.at(-1),
    };
    if (event.key in targets) targets[event.key]?.focus();
    else if (event.key === "Enter" && event.target === card && !event.repeat)
      card.querySelector<HTMLElement>(":scope > .step, .tool")?.click();
    else if (event.key === "F2") card.querySelector<HTMLElement>("[data-part=edit]")?.click();
    else return;
    event.preventDefault();
  }
}

function cardsIn(parent: Element): HTMLElement[] {
  return [...parent.querySelectorAll<HTMLElement>(".card")];
}

function focusedCard(): HTMLElement | null {
  return document.activeElement?.closest<HTMLElement>(".card") ?? null;
}
