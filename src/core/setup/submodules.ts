import { join } from "node:path";
import pLimit from "p-limit";
import { fetchEnvironment, readGitConfig, waitForRemote, type Git } from "../git";
import type { Repository } from "../repository";
import { hasErrorCode, t, type Controls } from "../shared";
import { canonical, exists, isInside } from "../system";

const PARALLEL_CLONES = 4;

/** Initialises in `top` the submodules that `source` has, from its copies, so no network is needed. */
export async function initSubmodules(
  repo: Repository,
  source: string,
  top: string,
  controls: Controls,
): Promise<void> {
  if (!exists(join(top, ".gitmodules"))) return;
  const git = repo.git.inCheckout(top).withEnv(fetchEnvironment());
  const wanted = (await listSubmodules(git))
    .map((it) => ({ ...it, from: canonical(join(source, it.path)), to: join(top, it.path) }))
    .filter(({ from }) => from !== source && isInside(source, from) && exists(join(from, ".git")));
  if (wanted.length === 0) return;
  await git.run(["--literal-pathspecs", "submodule", "init", "--", ...wanted.map((it) => it.path)]);
  const urls = await readGitConfig(git, "^submodule\\..*\\.url$");

  const provide = async (submodule: (typeof wanted)[number]): Promise<void> => {
    const { name, path, from, to } = submodule;
    if (!exists(join(to, ".git"))) {
      controls.onProgress?.(t("Checking out the submodule {0}…", path));
      await cloneFrom(
        git,
        { ...submodule, url: urls.get(`submodule.${name}.url`) ?? from },
        controls,
      );
    }
    await initSubmodules(repo, from, to, controls);
  };
  // None may still be writing when a failure makes the caller clean up.
  const limit = pLimit(PARALLEL_CLONES);
  const results = await Promise.allSettled(wanted.map((it) => limit(provide, it)));
  for (const result of results) if (result.status === "rejected") throw result.reason;
}

/** Those that the index has, and that a sparse checkout does not leave out. */
export async function listSubmodules(git: Git): Promise<{ name: string; path: string }[]> {
  const [entries, index] = await Promise.all([
    git.fields(
      ["config", "-z", "--file", ".gitmodules", "--get-regexp", "^submodule\\..*\\.path$"],
      { expect: [0, 1] },
    ),
    git.fields(["ls-files", "-z", "-t", "--stage"]),
  ]);
  const gitlinks = new Set(
    index.filter((it) => it.startsWith("H 160000")).map((it) => it.slice(it.indexOf("\t") + 1)),
  );
  return entries.flatMap((entry) => {
    const [, name = "", path = ""] = /^submodule\.(.*)\.path\n(.*)$/s.exec(entry) ?? [];
    return gitlinks.has(path) ? [{ name, path }] : [];
  });
}

async function cloneFrom(
  git: Git,
  { name, path, url, from, to }: Record<"name" | "path" | "url" | "from" | "to", string>,
  controls: Controls,
): Promise<void> {
  const long = { signal: controls.signal, timeoutMs: null };
  const update = [
    "--literal-pathspecs",
    "submodule",
    "update",
    "--checkout",
    "--no-recommend-shallow",
    "--",
    path,
  ];
  const local = ["-c", "protocol.file.allow=always"];
  const complete = await git
    .run([...local, `--config-env=submodule.${name}.url=WTASK_SOURCE`, ...update], {
      ...long,
      env: { WTASK_SOURCE: from },
    })
    .then(
      () => true,
      (error: unknown) => {
        if (hasErrorCode(error, "cancelled") || !exists(join(to, ".git"))) throw error;
        return false;
      },
    );

  // As cloned, the source's unpushed branches would pass for the remote's.
  const submodule = git.inCheckout(to);
  const mirror = "+refs/remotes/origin/*:refs/remotes/origin/*";
  await submodule.run(["config", "remote.origin.url", url]);
  await submodule.run(["update-ref", "--no-deref", "-d", "refs/remotes/origin/HEAD"]);
  await submodule.run(
    [...local, "fetch", "--prune", "--no-recurse-submodules", "--", from, mirror],
    long,
  );
  if (complete) return;
  // The source lacks the commit, so it has to come from the real remote.
  // `submodule update` would fetch it too, but cannot be cancelled while ssh waits.
  const env = { ...fetchEnvironment(), GIT_PROTOCOL_FROM_USER: "0" };
  const fetching = submodule.run(["fetch", "--no-recurse-submodules", "origin"], { ...long, env });
  await waitForRemote(path, controls, fetching);
  await git.run([...update.slice(0, 3), "--force", ...update.slice(3)], long);
}
