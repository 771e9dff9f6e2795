import { execFile, spawnSync } from "node:child_process";

// The system's own programs. What they print counts whatever their exit code, as some fail over
// one process that they may not look at. One that fails and prints nothing is an error.

const OPTIONS = {
  encoding: "utf8",
  // Windows looks for a program in the working folder first, which may be a checkout.
  cwd: process.env.SystemRoot ?? "/",
  // Their output follows the locale, and the user's PATH may lack /usr/sbin.
  env:
    process.platform === "win32"
      ? undefined
      : { PATH: `/usr/sbin:/usr/bin:/bin:${process.env.PATH ?? ""}`, LC_ALL: "C", TZ: "UTC" },
  maxBuffer: Infinity,
  windowsHide: true,
} as const;

export function askSystem(program: string, ...args: string[]): string {
  const { error, status, stdout, stderr } = spawnSync(program, args, OPTIONS);
  if (error) throw error;
  if (status !== 0 && stdout === "") throw new Error(`${program} failed: ${stderr.trim()}`);
  return stdout;
}

/** For one that takes long enough to stall an editor. */
export function askSystemPatiently(program: string, ...args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, OPTIONS, (error, stdout) => {
      if (error && stdout === "") reject(new Error(error.message));
      else resolve(stdout);
    });
  });
}
