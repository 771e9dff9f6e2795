/** An integration can verify for many minutes, and does so in a checkout of its own. */
export function altersFiles(operation: string | null): boolean {
  return operation !== null && operation !== "integrate";
}
