import type { Stats } from "node:fs";
import { parentOf, readIfPresent, statOf, toText, type RawPath } from "../../system";
import type { Found } from "./found";

/** What a package manager leaves in `node_modules` as the last step of an install. */
export interface NodeRecord {
  /** When the first install ended, as far as the disk still tells, and when the latest did. */
  firstAt: number;
  lastAt: number;
  /** When the links and commands were last made. */
  wiredAt: number;
  /** Npm unpacks as it downloads. The others copy from a store, in one go. */
  streams: boolean;
  names: Set<string>;
}

const BY_PATH = /node_modules\/((?:@[^/"]+\/)?[^/"]+)"/g;
const BY_VERSION = /^ +['"]?\/?((?:@[^/\s]+\/)?[^@/\s'"]+)@/gm;

/** Of npm, pnpm, Yarn and Yarn 1: the file that is written last, and the one that lists packages. */
const RECORDS = [
  { stamp: ".package-lock.json", list: ".package-lock.json", name: BY_PATH },
  { stamp: ".modules.yaml", list: ".pnpm/lock.yaml", name: BY_VERSION },
  { stamp: ".yarn-state.yml", list: ".yarn-state.yml", name: BY_PATH },
  { stamp: ".yarn-integrity", list: ".yarn-integrity", name: BY_VERSION },
];

const PNPM_STATE = ".pnpm-workspace-state-v1.json";
const OTHER_STATE = /^\.(pnpm-workspace-state.*|package-map)\.json$/;

/** Takes a path from `node_modules`. Left behind, such a file would say that all is installed. */
export function isManagersFile(path: RawPath): boolean {
  return OTHER_STATE.test(path) || RECORDS.some((it) => path === it.stamp || path === it.list);
}

/** If the file is a record, the ends of installs that it tells of. */
export function installEndsIn({ path, stat }: Pick<Found, "path" | "stat">): number[] {
  const isRecord = RECORDS.some(({ stamp }) => path.endsWith(`/node_modules/${stamp}`));
  return isRecord ? [firstWriteOf(stat), stat.mtimeMs] : [];
}

function firstWriteOf({ birthtimeMs, mtimeMs }: Stats): number {
  return Math.min(birthtimeMs || Infinity, mtimeMs);
}

/** The packages of a workspace's member are in the record at the workspace's top. */
export function findNodeRecord(modules: RawPath, top: RawPath): NodeRecord | null {
  for (let up = parentOf(modules); up.length >= top.length; up = parentOf(up)) {
    const record = readRecord(`${up}/node_modules`);
    if (record) return record;
  }
  return null;
}

function readRecord(modules: RawPath): NodeRecord | null {
  // Through a link, it would be another checkout's.
  if (!statOf(modules)?.isDirectory()) return null;
  const records = RECORDS.flatMap(({ stamp, list, name }) => {
    const stat = statOf(`${modules}/${stamp}`);
    if (!stat?.isFile()) return [];
    const text = readIfPresent(toText(`${modules}/${list}`))?.toString("latin1") ?? "";
    const names = new Set(Array.from(text.matchAll(name), ([, it = ""]) => it));
    return {
      firstAt: firstWriteOf(stat),
      lastAt: stat.mtimeMs,
      wiredAt: Math.max(stat.mtimeMs, statOf(`${modules}/${PNPM_STATE}`)?.mtimeMs ?? 0),
      streams: stamp === ".package-lock.json",
      names,
    };
  });
  return records.sort((a, b) => b.lastAt - a.lastAt)[0] ?? null;
}
