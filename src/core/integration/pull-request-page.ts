import { webAddressOf } from "../git";

/** The page on GitHub, GitLab or Bitbucket that opens a pull request. Null for any other host. */
export function pullRequestPage(
  remoteUrl: string,
  branch: string,
  target: string | null,
): string | null {
  const project = webAddressOf(remoteUrl);
  if (!project) return null;
  const { hostname, href } = project;
  const query = (names: [source: string, target: string]): string =>
    new URLSearchParams({ [names[0]]: branch, ...(target && { [names[1]]: target }) }).toString();

  if (/(^|[.-])github[.-]|\.ghe\.com$/.test(hostname)) {
    const range = [target, branch].flatMap((name) => (name ? encodeBranch(name) : []));
    return `${href}/compare/${range.join("...")}?expand=1`;
  }
  if (/(^|[.-])gitlab[.-]/.test(hostname)) {
    const names = query(["merge_request[source_branch]", "merge_request[target_branch]"]);
    return `${href}/-/merge_requests/new?${names}`;
  }
  return hostname === "bitbucket.org"
    ? `${href}/pull-requests/new?${query(["source", "dest"])}`
    : null;
}

/** The page that a host named in its answer to a push, as GitLab and others on their own domain do. */
export function pageInAnswer(answer: string): string | null {
  return (
    /^remote:.*?(https:\/\/[!-~]+\/(?:merge_requests|pull|pull-requests|compare)\b[!-~]*)/m.exec(
      answer,
    )?.[1] ?? null
  );
}

function encodeBranch(name: string): string {
  return name.split("/").map(encodeURIComponent).join("/");
}
