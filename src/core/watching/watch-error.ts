import { failed, hasErrorCode, t, toWtaskError, type WtaskError } from "../shared";

/** Explains a refused watch. Linux reports its limit on watches as a full disk. */
export function cannotWatch(folder: string): (cause: unknown) => WtaskError {
  return (cause) => {
    const message = hasErrorCode(cause, "ENOSPC")
      ? t(
          "Changes in {0} cannot be followed: the system has no file watches left. Raise fs.inotify.max_user_watches, then refresh.",
          folder,
        )
      : t("Changes in {0} cannot be followed: {1}", folder, toWtaskError(cause).message);
    return failed("cannot_watch", message, { cause });
  };
}
