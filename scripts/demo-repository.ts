import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { commit, git, read, write } from "../test/support/sandbox";
import demoTasks from "./demo/tasks.mts";
import { cliPath, projectRoot } from "./project";

const bookshop = {
  "README.md": `# Bookshop

A small shop to try Worktree Tasks on. \`npm test\` checks it.

Run **Work Through Tasks…** to have the six pending tasks done. The agent \`scripted-demo\` is a script, not a model: it writes prepared answers, one of them with a mistake that the tests find.
`,
  ".gitignore": ".env\nnode_modules/\n",
  ".worktreeinclude": ".env\n",
  "package.json": `{
  "name": "bookshop",
  "private": true,
  "type": "module",
  "scripts": { "test": "node --test" }
}
`,
  "src/catalog.js": `export const books = [
  { title: "Middlemarch", cents: 1250 },
  { title: "Moby-Dick", cents: 990 },
  { title: "Persuasion", cents: 780 },
];
`,
  "src/cart.js": `export function total(items) {
  return items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
}
`,
  "src/login.js": `export function findAccount(accounts, email) {
  return accounts.find((account) => account.email === email);
}
`,
  "public/style.css": "body {\n  color: #222;\n  background: #fff;\n}\n",
  "test/cart.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.js";

test("adds up the cart", () => {
  assert.equal(total([{ cents: 990, quantity: 2 }]), 1980);
});
`,
};

export const SCRIPTED_AGENT = "scripted-demo";

function wtaskIn(main: string, ...args: string[]): { id: number; path: string } {
  return JSON.parse(
    execFileSync(process.execPath, [cliPath, "-C", main, "--json", ...args], {
      encoding: "utf8",
      stdio: "pipe",
    }),
  );
}

/** Makes the project alone, with a scripted agent that pauses this long in each turn. */
export function makeBookshop(parent: string, pauseSeconds = 2): string {
  const main = join(parent, "bookshop");
  git(parent, "init", "--initial-branch=main", main);
  git(main, "config", "user.name", "Demo");
  git(main, "config", "user.email", "demo@example.invalid");
  git(main, "config", "commit.gpgSign", "false");
  commit(main, { ...bookshop, ".env": "SHOP_CURRENCY=EUR\n" }, "Open the shop");
  const script = join(projectRoot, "scripts", "demo", "agent.mts");
  const agents = {
    [SCRIPTED_AGENT]: [process.execPath, script, String(pauseSeconds), "${prompt}"],
  };
  write(main, {
    ".git/wtask/config.json": JSON.stringify({ verify: ["npm test"], agents }, null, 2),
  });
  return main;
}

/** Adds the six tasks that the scripted agent can do. */
export function addDemoTasks(main: string): void {
  const ids = new Map<string, number>();
  for (const { subject, description, module, after } of demoTasks) {
    const blockers = after.flatMap((it) => ["--blocked-by", String(ids.get(it))]);
    ids.set(
      module,
      wtaskIn(main, "task", "add", subject, "--description", description, ...blockers).id,
    );
  }
}

/** Makes a small project with tasks and a worktree in each state. Returns its main checkout. */
export function makeDemoRepository(parent: string): string {
  const main = makeBookshop(parent);
  const wtask = wtaskIn.bind(undefined, main);
  const startTask = (subject: string, name: string): string => {
    wtask("create", name, "--task", String(wtask("task", "add", subject).id));
    return wtask("enter", name).path;
  };

  const search = startTask("Search the catalog", "catalog-search");
  const searchByTitle = `import { books } from "./catalog.js";

export function search(words) {
  return books.filter((book) => book.title.includes(words));
}
`;
  commit(search, { "src/search.js": searchByTitle }, "Search by title");
  write(search, {
    "src/search.js": searchByTitle.replace(
      "title.includes(words)",
      "title.toLowerCase().includes(words.toLowerCase())",
    ),
    "public/search.html": '<input type="search" placeholder="Title" />\n',
  });

  const coupons = startTask("Accept coupons at checkout", "coupons");
  const discount = "\nexport const discounted = (cents, percent) => cents * (1 - percent / 100);\n";
  commit(coupons, { "src/cart.js": read(coupons, "src/cart.js") + discount }, "Apply a discount");

  const darkMode = startTask("Add a dark theme", "dark-theme");
  commit(
    darkMode,
    { "public/dark.css": ":root {\n  color-scheme: dark;\n}\n" },
    "Add dark colours",
  );
  wtask("keep", "dark-theme", "--reason", "Waiting for the design review");

  const prices = startTask("Update the spring prices", "spring-prices");
  const cheaper = bookshop["src/catalog.js"].replace("1250", "1100");
  commit(prices, { "src/catalog.js": cheaper }, "Lower the price of Middlemarch");
  git(main, "merge", "--ff-only", git(prices, "rev-parse", "HEAD"));
  wtask("remove", "spring-prices", "--complete-task", "--reason", "Merged");

  addDemoTasks(main);
  return main;
}
