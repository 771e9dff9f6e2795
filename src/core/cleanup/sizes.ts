import type { Repository } from "../repository";
import { measureTree } from "../system";

/** Reports each folder's size as soon as it is known; null if it cannot be measured. Never throws. */
export async function measureSizes(
  _repo: Repository,
  paths: readonly string[],
  onSize: (path: string, bytes: number | null) => void,
  signal?: AbortSignal,
): Promise<void> {
  for (const path of paths) {
    const bytes = await measureTree(path).catch(() => null);
    if (signal?.aborted) return;
    onSize(path, bytes);
  }
}
