export { breakLease, type BrokenLease } from "./break-lease";
export { checkOperations } from "./check-worktrees";
export { doctor, type DoctorProblem, type DoctorReport } from "./doctor";
export { repair, type RepairResult } from "./repair";
