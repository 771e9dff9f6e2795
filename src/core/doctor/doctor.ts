import { findSpareLeftovers } from "../checkout";
import { readConfig } from "../config";
import { findIntegrationLeftovers } from "../integration";
import type { Diagnosis, Leftover } from "../model";
import { checkTrash, findRemovalLeftovers } from "../removal";
import type { Repository } from "../repository";
import { toWtaskError } from "../shared";
import { checkGitLocks, checkGitRecords, checkOwnRefLocks } from "./check-git-records";
import { checkLedger } from "./check-ledger";
import { checkFetchRefs, checkRepositoryLock, checkTemporaryFiles } from "./check-store";
import { checkOperations, checkWorktrees } from "./check-worktrees";

export interface DoctorProblem {
  code: string;
  message: string;
  worktree: string | null;
  path: string | null;
  hint: string | null;
  /** Whether it can be put right without a decision of the user's. */
  fixable: boolean;
  /** Why the fix failed. */
  error: string | null;
}

export interface DoctorReport {
  /** What is still wrong. */
  problems: DoctorProblem[];
  fixed: DoctorProblem[];
}

type Check = (repo: Repository) => Diagnosis[] | Promise<Diagnosis[]>;

/** In this order, as each relies on what the earlier ones put right. */
const CHECKS: Check[] = [
  checkRepositoryLock,
  checkLedger,
  checkGitRecords,
  checkConfig,
  checkOperations,
  checkOwnRefLocks,
  checkWorktrees,
  checkTrash,
  leftovers(findRemovalLeftovers),
  leftovers(findIntegrationLeftovers),
  leftovers(findSpareLeftovers),
  checkTemporaryFiles,
  checkFetchRefs,
  checkGitLocks,
];

/** Explains each disagreement between git, the disk and the ledger. Only `fix` changes anything. */
export async function doctor(repo: Repository, { fix = false } = {}): Promise<DoctorReport> {
  const report: DoctorReport = { problems: [], fixed: [] };
  for (const check of CHECKS) {
    const found = await findingsOf(repo, check);
    const errors = new Map<string, string>();
    const tried = fix ? found.filter((finding) => finding.fix) : [];
    for (const { message, fix: apply } of tried) {
      await apply?.().catch((error: unknown) => errors.set(message, toWtaskError(error).message));
    }
    // Only a second look tells that a fix has worked.
    const left = tried.length > 0 ? await findingsOf(repo, check) : found;
    const gone = tried.filter(({ message }) => !left.some((it) => it.message === message));
    report.fixed.push(...gone.map((finding) => describe(finding)));
    report.problems.push(
      ...left
        .filter(({ message }) => !report.problems.some((it) => it.message === message))
        .map((finding) => describe(finding, errors.get(finding.message))),
    );
  }
  for (const { code, message, worktree } of report.fixed) {
    repo.store.log("doctor.fixed", { worktree, code, message });
  }
  return report;
}

/** A check that cannot run is a finding too, and does not stop the others. */
async function findingsOf(repo: Repository, check: Check): Promise<Diagnosis[]> {
  try {
    return await check(repo);
  } catch (error) {
    const { code, message } = toWtaskError(error);
    return [{ code, message }];
  }
}

function leftovers(find: (repo: Repository) => Leftover[] | Promise<Leftover[]>): Check {
  return async (repo) => (await find(repo)).map((it) => ({ ...it, code: "leftover" }));
}

function checkConfig(repo: Repository): Diagnosis[] {
  readConfig(repo);
  return [];
}

function describe(finding: Diagnosis, error: string | null = null): DoctorProblem {
  const { code, message, worktree = null, path = null, hint = null } = finding;
  return { code, message, worktree, path, hint, fixable: Boolean(finding.fix), error };
}
