import { existsSync, writeFileSync } from "node:fs";
import { ifPresent } from "../core/system";

/** The shell that called us. Its function from `shell-init` goes to the folder that we put in a file. */
export class UserShell {
  private readonly file = process.env.WTASK_CD_FILE;
  private readonly folder = ifPresent(() => process.cwd());
  private destination: string | undefined;
  private readonly refuges: string[] = [];

  constructor() {
    // A `wtask` that one of our commands runs must not move this shell.
    delete process.env.WTASK_CD_FILE;
  }

  /** Does nothing without shell integration. */
  goTo(folder: string): void {
    if (this.file) this.destination = folder;
  }

  /** Where to go if the command has taken the shell's folder away. The latest offer wins. */
  ifStranded(folder: string | null): void {
    if (folder) this.refuges.unshift(folder);
  }

  /** Returns the folder that the user must change to by hand, if any. */
  finish(): string | undefined {
    const isStranded = this.folder !== null && !existsSync(this.folder);
    const destination =
      this.destination ?? (isStranded ? this.refuges.find(existsSync) : undefined);
    if (!destination || !this.file) return destination;
    try {
      writeFileSync(this.file, destination, { flag: "wx", mode: 0o600 });
      return undefined;
    } catch {
      return destination;
    }
  }
}
