import { createServer } from "node:net";
import { PORTS_PER_WORKTREE } from "../config";
import { hasErrorCode } from "../shared";

// Above the usual servers' ports, and below those that any system hands out by itself.
const FIRST_PORT = 20_000;
const BLOCKS = 1200;

// macOS lets a loopback address be bound beside a server that listens on all addresses.
const HOSTS = ["127.0.0.1", "::1", ...(process.platform === "darwin" ? ["0.0.0.0", "::"] : [])];

/** The first port of a free block. One seed always tries the same block first. */
export async function findFreeBlock(
  seed: number,
  taken: ReadonlySet<number>,
): Promise<number | null> {
  for (let step = 0; step < BLOCKS; step++) {
    const first = FIRST_PORT + ((seed + step) % BLOCKS) * PORTS_PER_WORKTREE;
    if (taken.has(first)) continue;
    const ports = Array.from({ length: PORTS_PER_WORKTREE }, (_, offset) => first + offset);
    if ((await Promise.all(ports.map(isFree))).every(Boolean)) return first;
  }
  return null;
}

export async function isFree(port: number): Promise<boolean> {
  for (const host of HOSTS) {
    const free = await new Promise<boolean>((resolve) => {
      const server = createServer();
      // Any other error means that this machine lacks the address.
      server.once("error", (error) => resolve(!hasErrorCode(error, "EADDRINUSE", "EACCES")));
      server.listen({ port, host, exclusive: true }, () => server.close(() => resolve(true)));
    });
    if (!free) return false;
  }
  return true;
}
