import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { now, parseStored, translateStored } from "../shared";
import {
  deleteFile,
  ensureFolder,
  exists,
  holderOf,
  holderSchema,
  listIfPresent,
  livenessOf,
  readTextIfPresent,
  thisProcess,
  uniqueKey,
  writeAtomically,
} from "../system";
import type { Store } from "./store";

const leaseSchema = z.object({
  id: z.string(),
  /** The worktree's folder. */
  path: z.string(),
  /** A release passes over a kind that it does not know, and leaves its file alone. */
  kind: z.enum(["window", "command", "agent", "setup", "server"]),
  /** Completes "In use by …". Stored in English, and translated when read. A server's is its name. */
  label: z.string(),
  holder: holderSchema,
  /** The command's own process, which keeps the lease alive if it outlives the holder. */
  child: z.optional(holderSchema),
  since: z.number(),
  /** Where a server listens. */
  url: z.optional(z.string()),
});

export type Lease = z.infer<typeof leaseSchema>;

export interface HeldLease {
  readonly lease: Lease;
  /** Makes the lease last as long as this process too. */
  setChild(pid: number): void;
  setUrl(url: string | undefined): void;
  /** Whether somebody ended its command on purpose, which no exit code tells on Windows. */
  wasStopped(): boolean;
  release(): void;
}

export function leaseFolder(store: Store): string {
  return join(store.folder, "leases");
}

/** Take it in the transaction that checked the worktree, so that no removal slips in between. */
export function takeLease(
  store: Store,
  use: Pick<Lease, "path" | "kind" | "label">,
  id = uniqueKey(),
): HeldLease {
  ensureFolder(store.folder);
  ensureFolder(leaseFolder(store));
  for (const dead of readLeases(store).filter(hasEnded)) dropLease(store, dead);

  const lease: Lease = { ...use, id, holder: thisProcess(), since: now() };
  const save = (): void =>
    writeAtomically(fileOf(store, lease), JSON.stringify(lease), { flush: false });
  save();
  return {
    lease,
    setChild: (pid) => {
      try {
        lease.child = holderOf(pid) ?? undefined;
      } catch {
        // Linux can be set to hide a process that has become another user's, as sudo does.
      }
      save();
    },
    setUrl: (url) => {
      lease.url = url;
      save();
    },
    wasStopped: () => exists(fileOf(store, lease, "stopped")),
    release: () => dropLease(store, lease),
  };
}

/** Every lease whose process is not known to have ended, oldest first. */
export function liveLeases(store: Store): Lease[] {
  return readLeases(store)
    .filter((lease) => !hasEnded(lease))
    .map((lease) =>
      lease.kind === "server" ? lease : { ...lease, label: translateStored(lease.label) },
    )
    .sort((a, b) => a.since - b.since);
}

export function dropLease(store: Store, lease: Lease): void {
  deleteFile(fileOf(store, lease));
  deleteFile(fileOf(store, lease, "stopped"));
}

/** Tells the holder that its command is about to be ended on purpose. */
export function markStopped(store: Store, lease: Lease): void {
  writeFileSync(fileOf(store, lease, "stopped"), "");
  if (!exists(fileOf(store, lease))) dropLease(store, lease);
}

function hasEnded({ holder, child }: Lease): boolean {
  return livenessOf(holder) === "dead" && (!child || livenessOf(child) === "dead");
}

function readLeases(store: Store): Lease[] {
  return listIfPresent(leaseFolder(store))
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => {
      const text = readTextIfPresent(join(leaseFolder(store), name));
      // Only a power cut tears an atomic write, and no holder outlives that.
      return parseStored(leaseSchema, text) ?? [];
    });
}

function fileOf(store: Store, { id }: Lease, ending = "json"): string {
  return join(leaseFolder(store), `${id}.${ending}`);
}
