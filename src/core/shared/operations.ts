const OPERATION_KINDS = ["create", "remove", "restore", "move", "integrate", "update"] as const;

/** An operation of several steps. `other` is one that a later release has begun. */
export type OperationKind = (typeof OPERATION_KINDS)[number] | "other";

/** The ledger takes any kind, as it may be shared with a later release. */
export function operationKind(stored: string): OperationKind {
  return OPERATION_KINDS.find((kind) => kind === stored) ?? "other";
}

/** An integration can verify for many minutes, and does so in a checkout of its own. */
export function altersFiles(operation: OperationKind | null): boolean {
  return operation !== null && operation !== "integrate";
}
