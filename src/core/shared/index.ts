export { AGENT_LOG } from "./agent-log";
export { attemptEach } from "./attempt-each";
export type { Controls, WayOut } from "./controls";
export { describePending, describeSettings } from "./describe-settings";
export { digest } from "./digest";
export { formatSeconds } from "./duration";
export type { ErrorCode, SystemErrorCode } from "./error-codes";
export {
  cancelled,
  failed,
  hasErrorCode,
  invalid,
  refused,
  toWtaskError,
  WtaskError,
  type ErrorKind,
} from "./errors";
export { fileOfPattern } from "./file-of-pattern";
export { parseStored } from "./json";
export { checkLength, lengthFault, TEXT_LIMITS } from "./limits";
export { memo } from "./memo";
export { altersFiles, operationKind, type OperationKind } from "./operations";
export { translateStored } from "./stored-text";
export { formatBytes, linesOf, printable, shellWord, shorten, t, useTranslator } from "./text";
export { now, SECONDS_PER_DAY } from "./time";
