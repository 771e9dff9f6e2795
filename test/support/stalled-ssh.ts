import { join } from "node:path";
import { git, temporaryFolder, write } from "./sandbox";

/** Puts origin behind a stand-in for ssh, which writes its pid to the returned file and is silent until that is deleted. */
export function stallSsh(main: string) {
  const folder = temporaryFolder();
  const silence = join(folder, "silence");
  write(folder, {
    silence: "",
    ssh: `[ -e '${silence}' ] && echo $$ > '${silence}'; while [ -e '${silence}' ]; do sleep 0.2; done; exit 255`,
  });
  git(main, "remote", "set-url", "origin", "example.invalid:app");
  git(main, "config", "core.sshCommand", `sh '${join(folder, "ssh")}'`);
  git(main, "config", "ssh.variant", "simple");
  return silence;
}
