import type { Draft, FromPage } from "./protocol";

/** VS Code keeps the state while the page is hidden, and over a reload. */
interface Host {
  postMessage(message: FromPage): void;
  getState(): { draft: Draft | null } | undefined;
  setState(state: { draft: Draft | null }): void;
}

declare function acquireVsCodeApi(): Host;

export const host = acquireVsCodeApi();
