import { nameOf } from "./card";
import { Columns } from "./columns";
import { button, element } from "./dom";
import { Focus } from "./focus";
import { TaskForm } from "./form";
import { host } from "./host";
import type { Board, Column, ToPage } from "./protocol";

const columns = new Columns();
const focus = new Focus(columns.element);
const actions = element("div", { class: "actions" });
const problem = element("p", { class: "error", role: "alert" });
const announcer = element("p", { class: "spoken", role: "status" });
let form: TaskForm | undefined;
let last: Board | undefined;

addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  if (data.type === "board") show(data.board);
  else if (data.type === "edit") form?.open(data.draft);
  else if (data.type === "refused") form?.refuse(data.message, data.before);
  else {
    form?.close();
    focus.goTo(data.key);
  }
});
host.postMessage({ type: "ready" });

function show(board: Board): void {
  if (!last) build(board.labels);
  if (problem.textContent !== board.problem) problem.textContent = board.problem;
  if (JSON.stringify(last?.actions) !== JSON.stringify(board.actions)) {
    actions.replaceChildren(
      ...board.actions.map(({ id, label }) =>
        button({}, () => host.postMessage({ type: "run", key: null, action: id }), label),
      ),
    );
  }
  focus.keptOver(() => columns.show(board));
  if (last) announce(last.columns, board.columns);
  else if (document.hasFocus()) focus.goTo();
  last = board;
}

function build(labels: Board["labels"]): void {
  form = new TaskForm(labels);
  const before = { subject: "", description: "" };
  const add = (): void => form?.open({ key: null, heading: labels.add, before, ...before });
  const header = element(
    "header",
    {},
    element("h1", {}, labels.title),
    actions,
    button({ class: "primary" }, add, labels.add),
  );
  document.body.append(header, problem, columns.element, form.element, announcer);
  const draft = host.getState()?.draft;
  if (draft) form.open(draft);
}

/** Tells a screen reader which cards have come to need the user, or to be ready. */
function announce(before: readonly Column[], after: readonly Column[]): void {
  const news = after.flatMap(({ id, title, cards }, index) => {
    if (id !== "needs_you" && id !== "ready") return [];
    const known = new Set(before[index]?.cards.map(({ key }) => key));
    return cards.filter(({ key }) => !known.has(key)).map((card) => `${title}: ${nameOf(card)}`);
  });
  if (news.length > 0) announcer.textContent = news.join(". ");
}
