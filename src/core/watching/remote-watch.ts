import { join } from "node:path";
import { readGitConfig } from "../git";
import type { Repository } from "../repository";
import { statOf } from "../system";

/** Whether the repository has a remote. Git is asked only when its configuration file has changed. */
export class RemoteWatch {
  /** False until it is known. */
  hasRemote = false;
  private stamp: string | undefined;
  private reading: Promise<void> = Promise.resolve();

  constructor(
    private readonly repo: Repository,
    private readonly onChange: () => void,
  ) {}

  /** Never rejects. */
  update(): Promise<void> {
    return (this.reading = this.reading.then(() => this.read()).catch(() => this.forget()));
  }

  /** A file that the configuration includes can change without a sign. */
  forget(): void {
    this.stamp = undefined;
  }

  private async read(): Promise<void> {
    const stats = statOf(join(this.repo.commonDir, "config"));
    const stamp = [stats?.ino, stats?.size, stats?.mtimeMs].join();
    if (stamp === this.stamp) return;
    this.stamp = stamp;
    const hasRemote = (await readGitConfig(this.repo.git, "^remote\\..+\\.url$")).size > 0;
    if (hasRemote === this.hasRemote) return;
    this.hasRemote = hasRemote;
    this.onChange();
  }
}
