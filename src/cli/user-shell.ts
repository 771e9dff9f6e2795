import { existsSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { canonical, ifPresent, isInside, samePath } from "../core/system";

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

  get isIntegrated(): boolean {
    return this.file !== undefined;
  }

  /** Goes to the folder in the checkout `to` that matches the shell's in `from`, or the nearest above. */
  goAcross(from: string | null, to: string): void {
    const here =
      this.folder && from && isInside(from, this.folder) ? relative(from, this.folder) : "";
    let folder = join(to, here);
    // Neither a link that leads out of the checkout nor a file will do.
    const isUsable = (): boolean =>
      samePath(canonical(folder), folder) &&
      Boolean(ifPresent(() => statSync(folder))?.isDirectory());
    while (folder.length > to.length && !isUsable()) folder = dirname(folder);
    this.goTo(folder);
  }

  /** Does nothing without shell integration. */
  private goTo(folder: string): void {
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
