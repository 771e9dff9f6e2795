// A busy afternoon in the bookshop, for pictures and for looking at the views.
import { join } from "node:path";
import { commit, eventually, read, write } from "../../test/support/sandbox";
import { startWtask, wtask, wtaskJson } from "../../test/support/wtask";
import { makeBookshop } from "../demo-repository";

export interface BusyScene {
  main: string;
  /** Each worktree's folder, by its name. */
  paths: Record<string, string>;
  /** Ends the agents and the server. */
  stop(): Promise<void>;
}

type AgentState = "running" | "waiting" | "finished" | "failed";

/** A script, not a model. It reports the state that it is told to, and stays in it. */
const AGENT = `
  const state = process.env.DEMO_STATE;
  if (state === "finished" || state === "failed") process.exit(state === "failed" ? 1 : 0);
  child_process.execSync("wtask agent " + state);
  setInterval(() => {}, 1000);
`;
const SERVER = `require("http").createServer((_, reply) => reply.end("Bookshop")).listen(process.env.PORT);`;

const WORK: [name: string, subject: string, agent?: AgentState][] = [
  ["invoice-download", "Customers cannot download last month's invoice", "waiting"],
  ["author-search", "Search the catalog by author as well as by title", "running"],
  ["coupons", "Accept coupons and gift cards at checkout", "running"],
  ["vat-rounding", "Round VAT per line instead of per order", "finished"],
  ["password-reset", "Password reset emails arrive with a broken link", "failed"],
  ["dark-theme", "Add a dark theme that follows the system setting"],
  ["spring-prices", "Update the prices for the spring catalog"],
  ["wish-list", "Let customers share a wish list", "finished"],
];

/** Eight worktrees: agents that run, wait and have failed, conflicts, a server, and blocked tasks. */
export async function makeBusyScene(parent: string): Promise<BusyScene> {
  const main = makeBookshop(parent);
  const config = {
    ...JSON.parse(read(main, ".git/wtask/config.json")),
    agents: { "demo-agent": [process.execPath, "-e", AGENT, "${prompt}"] },
    serve: { web: "node server.cjs" },
  };
  write(join(main, ".git", "wtask"), { "config.json": JSON.stringify(config, null, 2) });
  commit(main, { "server.cjs": `${SERVER}\n` }, "Serve the shop");

  const paths: Record<string, string> = {};
  const runs: Promise<unknown>[] = [];
  const stop = async (): Promise<void> => {
    for (const name of Object.keys(paths)) await wtask(main, "agent", "stop", name);
    await wtask(main, "stop", "dark-theme");
    await Promise.all(runs);
  };
  try {
    for (const [name, subject] of WORK) {
      const { id } = await wtaskJson(main, "task", "add", subject);
      paths[name] = (await wtaskJson(main, "create", name, "--task", String(id))).path;
    }
    edit(main, paths);
    await addOtherWork(main);
    for (const [name, , state] of WORK.filter(([, , agent]) => agent)) {
      const env = { ...process.env, DEMO_STATE: state };
      const args = ["agent", "start", name, "--agent", "demo-agent"];
      runs.push(startWtask(main, args, { env }).finished);
      await eventually(async () => (await wtaskJson(main, "status", name)).agent?.state === state);
    }
  } catch (error) {
    await stop();
    throw error;
  }
  return { main, paths, stop };
}

function edit(main: string, paths: Record<string, string>): void {
  const changed = (file: string, from: string, to: string) => ({
    [file]: read(main, file).replace(from, to),
  });
  write(paths["invoice-download"], { "src/invoice.js": "export const formats = ['pdf'];\n" });
  write(paths["author-search"], {
    "src/search.js": "export const fields = ['title', 'author'];\n",
    "public/search.html": '<input type="search" placeholder="Title or author" />\n',
  });
  // These two change the same line.
  write(paths.coupons, changed("src/cart.js", "item.cents", "discounted(item)"));
  commit(paths["vat-rounding"], changed("src/cart.js", "item.cents", "withVat(item)"), "Round VAT");
  write(paths["password-reset"], changed("src/login.js", "=== email", "=== email.trim()"));
  write(paths["dark-theme"], { "public/dark.css": ":root {\n  color-scheme: light dark;\n}\n" });
  // This one clashes with main.
  commit(paths["spring-prices"], changed("src/catalog.js", "1250", "1100"), "Lower a price");
  commit(main, changed("src/catalog.js", "1250", "1290"), "Raise a price");
  commit(paths["wish-list"], { "src/wish-list.js": "export const wishes = [];\n" }, "Add wishes");
}

async function addOtherWork(main: string): Promise<void> {
  const run = wtaskJson.bind(undefined, main);
  await run("task", "add", "Email the invoice when an order ships", "--blocked-by", "1");
  await run("task", "add", "Show the coupon's savings on the receipt", "--blocked-by", "3");
  await run("task", "add", "Fix the footer");
  await run("task", "claim", "6", "--owner", "design");
  await run("enter", "spring-prices");
  await run("serve", "dark-theme");
}
