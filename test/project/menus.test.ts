import assert from "node:assert/strict";
import manifest from "../../package.json";
import { readTexts } from "../../scripts/messages";

/** Besides the submenu. */
const MOST_ENTRIES = 8;

interface Entry {
  command?: string;
  submenu?: string;
  when?: string;
  group?: string;
}
type Context = Record<string, string | boolean>;

const menus: Record<string, Entry[]> = manifest.contributes.menus;
const english = readTexts("package.nls.json");
const titles = new Map(
  manifest.contributes.commands.map(({ command, title }) => [command, english[title.slice(1, -1)]]),
);

/** Reads the part of VS Code's `when` language that the manifest uses, and refuses the rest. */
function compile(when: string | undefined): (context: Context) => boolean {
  if (when === undefined) return () => true;
  const ways = when.split(" || ").map((way) => way.split(" && ").map(compileTerm));
  return (context) => ways.some((terms) => terms.every((holds) => holds(context)));
}

function compileTerm(term: string): (context: Context) => boolean {
  if (term.startsWith("!")) {
    const holds = compileTerm(term.slice(1).replace(/^\((.*)\)$/, "$1"));
    return (context) => !holds(context);
  }
  const [, key, value, source] = /^([\w.]+)(?: == ([\w.]+)| =~ \/(.*)\/)?$/.exec(term);
  const pattern = source && new RegExp(source);
  if (pattern) return (context) => pattern.test(String(context[key] ?? ""));
  return (context) => (value ? context[key] === value : !!context[key]);
}

const compiled = new Map(
  Object.values(menus).flatMap((all) => all.map((it) => [it, compile(it.when)])),
);

/** The titles in a menu, and in its submenu. Buttons are not entries. */
function menu(id: string, context: Context): { top: string[]; more: string[] } {
  const shown = menus[id].filter(
    (it) => !/^(inline|navigation)/.test(it.group ?? "") && compiled.get(it)(context),
  );
  return {
    top: shown.flatMap(({ command }) => titles.get(command) ?? []),
    more: shown.flatMap(({ submenu }) => (submenu ? menu(submenu, context).top : [])),
  };
}

function rowMenu(view: string, viewItem: string, context: Context = {}) {
  return menu("view/item/context", { view: `worktreeTasks.${view}`, viewItem, ...context });
}

/** Every way to take one choice from each list. A word stands for itself or its absence. */
function states(...choices: (string | string[])[]): string[] {
  return choices.reduce<string[]>(
    (all, choice) => {
      const options = typeof choice === "string" ? ["", choice] : choice;
      return all.flatMap((state) => options.map((option) => `${state} ${option}`));
    },
    [""],
  );
}

const WORKABLE = "worktree linked active usable workable elsewhere unlocked targeted";
const PULL_REQUESTS = ["", "pullRequest underReview", "pullRequest underReview heldUp"];
const ALWAYS = "servable serving outdated stacked hasSetup hosted agentLog";

/** Whatever else can be so of a worktree that can be worked in. */
const busyStates = states(
  [`${WORKABLE} ${ALWAYS}`],
  "intoMain fromMain",
  PULL_REQUESTS,
  ..."attempt conflicts failing undelivered agent commented busy".split(" "),
);

describe("the manifest's menus", () => {
  it("give a worktree at most eight entries, with Keep and Remove, and lose none", () => {
    for (const state of busyStates) {
      const { top, more } = rowMenu("worktrees", `${state} remote pushable`);
      const all = [...top, ...more];
      assert.ok(top.length <= MOST_ENTRIES, `${state}: ${top}`);
      assert.ok(top.includes("Keep") && top.includes("Remove…"), state);
      assert.equal(new Set(all).size, all.length, `${state}: ${all}`);
      const expected = {
        "Start Agent…": /./,
        "Send to Agent…": /./,
        "Push and Open Pull Request": /./,
        "Merge into main…": /intoMain/,
        "Merge into Target Branch…": /^(?!.*intoMain)/,
        "Update from main": /fromMain/,
        "Update Worktree": /^(?!.*fromMain)/,
        "Stop Commands and Agents": /busy/,
        "Send Failure to Agent": /failing|conflicts/,
        "Send Waiting Messages": /undelivered/,
        "Show Failed Checks and Comments": /underReview/,
      };
      for (const [title, applies] of Object.entries(expected))
        assert.equal(all.includes(title), applies.test(state), `${title} for ${state}`);
    }
  });

  it("give a task at most eight entries", () => {
    const all = states(
      ["task unfinished", "task completed"],
      ["bound", "unbound"],
      ["claimed", "unclaimed"],
      ..."agentLog noted releasable enterable attempted fromIssue".split(" "),
    );
    for (const state of all) {
      const { top } = rowMenu("tasks", state);
      assert.ok(top.length > 0 && top.length <= MOST_ENTRIES, `${state}: ${top}`);
    }
  });

  it("give a view's title at most eight entries", () => {
    for (const view of ["worktreeTasks.worktrees", "worktreeTasks.tasks"]) {
      const entries = menus["view/title"].filter(({ when }) => when.includes(`view == ${view} `));
      assert.ok(entries.length > 0 && entries.filter((it) => it.command).length <= MOST_ENTRIES);
    }
  });

  it("keep one Merge and one Update for rows whose targets differ", () => {
    // VS Code shows only the entries that all selected rows have.
    const [first, second] = [`${WORKABLE} intoMain fromMain`, WORKABLE].map(
      (state) => rowMenu("worktrees", state, { listMultiSelection: true }).top,
    );
    assert.deepEqual(first, second);
    assert.ok(first.includes("Merge into Target Branch…") && first.includes("Update Worktree"));
  });

  it("keep Start Agent and Stop in one place for rows in different states", () => {
    const context = { listMultiSelection: true, "worktreeTasks.has": "busy" };
    for (const state of states([WORKABLE], "busy", "agent", "conflicts")) {
      const { top, more } = rowMenu("worktrees", state, context);
      const [start, stop] = ["Start Agent…", "Stop Commands and Agents"];
      assert.ok(top.includes(start) && !more.includes(start), state);
      assert.ok(more.includes(stop) && !top.includes(stop), state);
    }
  });

  it("offer no push and no pull request without a remote", () => {
    const needsRemote = /\.(push|pushDraft|showPullRequest|showFeedback|fetchAndCheck)$/;
    const entries = Object.values(menus)
      .flat()
      .filter(({ command }) => needsRemote.test(command));
    for (const state of busyStates) {
      const context = {
        view: "worktreeTasks.worktrees",
        viewItem: state,
        "worktreeTasks.has": state,
        "worktreeTasks.state": "ready",
      };
      assert.deepEqual(
        entries.filter((it) => compiled.get(it)(context)),
        [],
      );
    }
  });

  it("say of every command when the palette has it, but for those that always apply", () => {
    const ruled = menus.commandPalette.map(({ command }) => command);
    assert.deepEqual(
      [...titles.keys()].filter((id) => !ruled.includes(id)).map((id) => id.split(".")[1]),
      ["enter", "refresh", "showLog", "installCli", "uninstallCli"],
    );
  });
});
