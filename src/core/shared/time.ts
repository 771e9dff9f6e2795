export const SECONDS_PER_DAY = 86_400;

/** Seconds since the epoch, the unit of every stored time. */
export function now(): number {
  return Date.now() / 1000;
}
