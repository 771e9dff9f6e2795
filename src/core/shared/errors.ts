import type { ErrorCode, SystemErrorCode } from "./error-codes";
import { t } from "./text";

/** `invalid` and `refused` promise that nothing changed. */
export type ErrorKind = "failed" | "invalid" | "refused";

export interface ErrorExtras {
  /** The next step on the command line. The editor and MCP offer their own, by `code`. */
  hint?: string;
  /** Plain data that joins `code` and `message` in JSON output. */
  details?: Record<string, unknown>;
  cause?: unknown;
}

export class WtaskError extends Error {
  readonly hint: string | undefined;
  readonly details: Record<string, unknown>;

  constructor(
    readonly kind: ErrorKind,
    readonly code: ErrorCode,
    message: string,
    extras: ErrorExtras = {},
  ) {
    super(message, { cause: extras.cause });
    this.hint = extras.hint;
    this.details = extras.details ?? {};
  }
}

/** Git, the disk or a user's command failed. */
export function failed(code: ErrorCode, message: string, extras?: ErrorExtras): WtaskError {
  return new WtaskError("failed", code, message, extras);
}

/** The call or its input is wrong. */
export function invalid(code: ErrorCode, message: string, extras?: ErrorExtras): WtaskError {
  return new WtaskError("invalid", code, message, extras);
}

/** Going on would endanger work, or the state conflicts with the request. */
export function refused(code: ErrorCode, message: string, extras?: ErrorExtras): WtaskError {
  return new WtaskError("refused", code, message, extras);
}

export function cancelled(): WtaskError {
  return failed("cancelled", t("Cancelled."));
}

/** Gives anything thrown a code and a message that names the cause. */
export function toWtaskError(cause: unknown): WtaskError {
  if (cause instanceof WtaskError) return cause;
  if (cause instanceof Error && cause.name === "AbortError") return cancelled();
  const message = cause instanceof Error ? cause.message : String(cause);
  if (hasErrorCode(cause, "EACCES", "EPERM", "EROFS")) {
    return failed("no_permission", t("No permission: {0}", message), { cause });
  }
  if (hasErrorCode(cause, "ENOSPC", "EDQUOT")) {
    return failed("disk_full", t("The disk is full: {0}", message), { cause });
  }
  return failed("unexpected", message, { cause });
}

/** Matches both Node's system errors and our own. */
export function hasErrorCode(error: unknown, ...codes: (ErrorCode | SystemErrorCode)[]): boolean {
  return error instanceof Error && "code" in error && codes.some((code) => code === error.code);
}
