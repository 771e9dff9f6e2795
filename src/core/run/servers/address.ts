import { stripVTControlCharacters } from "node:util";
import { answers, listenersOf, type Listener, type ProcessTree } from "../../system";

const LOCAL_URL = /\b(https?|ws):\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d+)(?=\D)/g;
const DEBUGGER_LINE = /Debugger listening on/;
/** Time for the expected port to come up, where a helper's came first. */
const SETTLE_MS = 750;
/** From here on, the system has probably chosen the port, as it does for helpers. */
const FIRST_CHOSEN_PORT = 32_768;
const CHOSEN_SETTLE_MS = 3000;

/** Finds where a server really listens. Its output only helps to choose among its own ports. */
export class AddressFinder {
  /** The scheme that it printed for each port, in the order of printing. */
  private readonly announced = new Map<number, string>();
  private readonly firstSeen = new Map<number, number>();
  private unread = "";

  constructor(private readonly given: number) {}

  hear(output: string): void {
    const text = this.unread + output;
    this.unread = text.slice(text.lastIndexOf("\n") + 1).slice(-500);
    for (const line of text.includes("://") ? stripVTControlCharacters(text).split("\n") : []) {
      for (const [, scheme = "", port] of `${line}\n`.matchAll(LOCAL_URL)) {
        if (scheme !== "ws") this.announced.set(Number(port), scheme);
        else if (DEBUGGER_LINE.test(line)) this.announced.set(Number(port), "debugger");
      }
    }
  }

  /** `byProxy`: whoever has the given port now has it for this server, as Docker does. */
  async find(tree: ProcessTree, byProxy: boolean): Promise<string | null> {
    const own = await listenersOf(tree);
    const proxied = byProxy && own.length === 0 ? [{ host: "127.0.0.1", port: this.given }] : [];
    const candidates = [...own.filter((it) => this.hasSettled(it)), ...proxied];
    for (const listener of candidates.sort((a, b) => this.rank(a) - this.rank(b))) {
      if (await answers(listener)) return this.urlOf(listener);
    }
    return null;
  }

  private hasSettled({ port }: Listener): boolean {
    if (this.announced.get(port) === "debugger") return false;
    if (port === this.given || this.announced.has(port)) return true;
    const since = this.firstSeen.get(port) ?? Date.now();
    this.firstSeen.set(port, since);
    return Date.now() - since >= (port < FIRST_CHOSEN_PORT ? SETTLE_MS : CHOSEN_SETTLE_MS);
  }

  private rank({ port }: Listener): number {
    if (port === this.given) return -1;
    const place = [...this.announced.keys()].indexOf(port);
    return place >= 0 ? place : this.announced.size + port;
  }

  private urlOf({ host, port }: Listener): string {
    return `${this.announced.get(port) ?? "http"}://${host === "::1" ? "[::1]" : host}:${port}`;
  }
}
