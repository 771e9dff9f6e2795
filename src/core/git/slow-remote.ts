import { t, type Controls, type WayOut } from "../shared";

const PATIENCE_MS = 5000;

/**
 * Waits for a git that talks to a remote, and says what may be holding it up. Git itself says
 * nothing while ssh waits, and it is not stopped, as the user may be about to touch a key.
 */
export async function waitForRemote<T>(
  remote: string,
  { onProgress }: Controls,
  answer: Promise<T>,
  wayOut?: WayOut,
): Promise<T> {
  const message = t(
    "Still waiting for {0}. ssh or a credential helper may need you to unlock or touch a key or to sign in, or the host may be out of reach.",
    remote,
  );
  const timer = setTimeout(() => onProgress?.(message, wayOut), PATIENCE_MS);
  try {
    return await answer;
  } finally {
    clearTimeout(timer);
  }
}
