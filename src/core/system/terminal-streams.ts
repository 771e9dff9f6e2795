import { fstatSync, openSync } from "node:fs";
import { ReadStream, isatty } from "node:tty";

// On Windows the editor's binary is a windowed program. Electron joins its parent's console for
// output only, and leaves the standard input empty. The console's own devices open all the same.

const DEVICES = ["\\\\.\\CONIN$", "\\\\.\\CONOUT$", "\\\\.\\CONOUT$"] as const;
const opened = new Map<number, number>();

/** The descriptor that serves as our standard input, output or error, for a command to take over. */
export function standardStream(stream: 0 | 1 | 2): number {
  if (process.platform !== "win32" || !("electron" in process.versions)) return stream;
  const descriptor = opened.get(stream) ?? openConsole(stream);
  opened.set(stream, descriptor);
  return descriptor;
}

export function hasKeyboard(): boolean {
  return isatty(standardStream(0));
}

export function openKeyboard(): ReadStream {
  const input = standardStream(0);
  return input === 0 ? process.stdin : new ReadStream(input);
}

function openConsole(stream: 0 | 1 | 2): number {
  try {
    const stats = fstatSync(stream);
    // A pipe or a file was the caller's choice.
    if (isatty(stream) || stats.isFile() || stats.isFIFO()) return stream;
  } catch {
    // A windowed program may have no such stream at all.
  }
  try {
    return openSync(DEVICES[stream], "r+");
  } catch {
    // There is no console.
    return stream;
  }
}
