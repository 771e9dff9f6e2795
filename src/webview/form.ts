import { button, element } from "./dom";
import { host } from "./host";
import type { Board, Draft, TaskText } from "./protocol";

/** Adds or edits a task. What is typed outlives a hidden tab, a reload and a refusal. */
export class TaskForm {
  readonly element = element("dialog", { "aria-labelledby": "heading" });
  private readonly heading = element("h2", { id: "heading" });
  private readonly subject = element("input", { required: "" });
  private readonly description = element("textarea", { rows: "9" });
  private readonly error = element("p", { class: "error", role: "alert" });
  private draft: Draft | null = null;
  /** The fields as they were filled in, since a browser changes line breaks. */
  private filled: TaskText = { subject: "", description: "" };
  private isSaving = false;

  constructor(labels: Board["labels"]) {
    const form = element(
      "form",
      {},
      this.heading,
      element("label", {}, labels.subject, this.subject),
      element("label", {}, labels.description, this.description),
      this.error,
      element(
        "div",
        { class: "actions" },
        button({}, () => this.close(), labels.cancel),
        button({ class: "primary" }, () => this.save(), labels.save),
      ),
    );
    this.element.append(form);
    form.addEventListener("input", () => host.setState({ draft: this.typed() }));
    form.addEventListener("keydown", (event) => {
      const submits = event.target === this.subject || event.ctrlKey || event.metaKey;
      if (event.key !== "Enter" || event.isComposing || !submits) return;
      event.preventDefault();
      event.stopPropagation();
      this.save();
    });
    // Escape puts the draft aside for the next time that the same form opens. Cancel drops it.
    this.element.addEventListener("cancel", () => {
      const typed = this.typed();
      if (typed && isChanged(typed)) aside.set(typed.key, typed);
      this.close();
    });
  }

  open(fresh: Draft): void {
    const draft = aside.get(fresh.key) ?? fresh;
    aside.delete(draft.key);
    this.draft = draft;
    this.heading.textContent = draft.heading;
    this.subject.value = draft.subject;
    this.description.value = draft.description;
    this.filled = { subject: this.subject.value, description: this.description.value };
    this.refuse("");
    host.setState({ draft });
    this.element.showModal();
  }

  close(): void {
    this.draft = null;
    host.setState({ draft: null });
    this.element.close();
  }

  /** `before` is what someone else has made of the task, which the next save may replace. */
  refuse(message: string, before?: TaskText): void {
    this.isSaving = false;
    this.error.textContent = message;
    if (this.draft && before) this.draft = { ...this.draft, before };
  }

  private typed(): Draft | null {
    const { draft, filled } = this;
    if (!draft) return null;
    const read = (name: keyof TaskText): string =>
      this[name].value === filled[name] ? draft[name] : this[name].value;
    return { ...draft, subject: read("subject"), description: read("description") };
  }

  private save(): void {
    const draft = this.typed();
    if (!draft || this.isSaving) return;
    this.isSaving = true;
    host.postMessage({ type: "save", draft });
  }
}

const aside = new Map<string | null, Draft>();

function isChanged({ subject, description, before }: Draft): boolean {
  return subject !== before.subject || description !== before.description;
}
