import { rmSync, watch } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../../repository";
import { liveLeases, type Lease } from "../../store";
import { samePath, uniqueKey } from "../../system";
import {
  answerSchema,
  openMailbox,
  receive,
  send,
  type WindowAnswer,
  type WindowRequest,
} from "./messages";

export interface WindowReply {
  lease: Lease;
  /** Null if it did not answer in time. */
  answer: WindowAnswer | null;
}

const PATIENCE_MS = { report: 3000, leave: 10_000 };

/** Asks every window that has the worktree open. One that closes meanwhile is left out. */
export async function askWindows(
  repo: Repository,
  path: string,
  request: WindowRequest,
  patienceMs = PATIENCE_MS[request.type],
): Promise<WindowReply[]> {
  const replies = await Promise.all(
    windowsOn(repo, path).map(async (lease) => {
      return { lease, answer: await ask(openMailbox(repo), lease, request, patienceMs) };
    }),
  );
  return replies.filter(
    ({ lease, answer }) => answer ?? windowsOn(repo, path).some(({ id }) => id === lease.id),
  );
}

function windowsOn(repo: Repository, path: string): Lease[] {
  return liveLeases(repo.store).filter((it) => it.kind === "window" && samePath(it.path, path));
}

async function ask(
  mailbox: string,
  lease: Lease,
  request: WindowRequest,
  patienceMs: number,
): Promise<WindowAnswer | null> {
  const file = join(mailbox, `${lease.id}.${uniqueKey()}`);
  const watcher = watch(mailbox);
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise((resolve, reject) => {
      const look = (): WindowAnswer | null => receive(`${file}.answer`, answerSchema);
      watcher.on("error", reject).on("change", () => {
        const answer = look();
        if (answer) resolve(answer);
      });
      timer = setTimeout(() => resolve(look()), patienceMs);
      send(`${file}.ask`, request);
    });
  } finally {
    clearTimeout(timer);
    watcher.close();
    rmSync(`${file}.ask`, { force: true });
  }
}
