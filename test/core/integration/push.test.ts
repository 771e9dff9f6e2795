import assert from "node:assert/strict";
import { pageInAnswer, pullRequestPage } from "../../../src/core/integration/pull-request-page";
import {
  cloneRepository,
  commit,
  git,
  makeRepository,
  rejectsWith,
  write,
} from "../../support/sandbox";
import { makeScenario } from "./scenario";

async function withRemote() {
  const remote = cloneRepository(makeRepository(), "--bare");
  const scenario = await makeScenario({}, cloneRepository(remote));
  return { ...scenario, remote, one: await scenario.committed("one", { "b.txt": "b" }) };
}

describe("push", () => {
  it("pushes only this branch under its own name, whatever the settings say", async () => {
    const { main, one, remote, integration } = await withRemote();
    const before = git(remote, "rev-parse", "main");
    git(one, "branch", "--set-upstream-to=origin/main");
    git(one, "tag", "-m", "Tag", "v1");
    const settings = {
      "push.default": "upstream",
      "push.followTags": "true",
      "remote.origin.mirror": "true",
    };
    for (const setting of Object.entries(settings)) git(main, "config", ...setting);
    assert.deepEqual(await integration.push("one"), {
      name: "one",
      branch: "wt/one",
      remote: "origin",
      url: null,
    });
    assert.equal(
      git(remote, "for-each-ref", "--format=%(refname) %(objectname)"),
      `refs/heads/main ${before}\nrefs/heads/wt/one ${git(one, "rev-parse", "HEAD")}`,
    );
  });

  it("never forces, and never leaves out uncommitted work silently", async () => {
    const { main, one, remote, integration } = await withRemote();
    git(main, "config", "remote.origin.push", "+refs/heads/*:refs/heads/*");
    write(one, { "c.txt": "c" });
    await rejectsWith(integration.push("one"), "uncommitted_work");
    await integration.push("one", { commit: "Rest" });
    const pushed = git(one, "rev-parse", "HEAD");
    git(one, "reset", "--hard", "HEAD~");
    commit(one, { "d.txt": "d" });
    await rejectsWith(integration.push("one"), "push_rejected");
    assert.equal(git(remote, "rev-parse", "wt/one"), pushed);
  });

  it("says when there is no remote", async () => {
    const { integration, edited } = await makeScenario();
    await edited("one");
    await rejectsWith(integration.push("one"), "no_remote");
  });
});

describe("the page that opens a pull request", () => {
  const github = "https://github.com/team/app/compare/main...wt/a%23b?expand=1";
  const PAGES = {
    "git@github.com:team/app.git": github,
    "git@github.com-work:team/app": github,
    "ssh://git@ssh.github.com:443/team/app.git": github,
    "https://user:token@github.com/team/app.git/": github,
    "https://gitlab.example.com:8443/a/b/app.git":
      "https://gitlab.example.com:8443/a/b/app/-/merge_requests/new?merge_request%5Bsource_branch%5D=wt%2Fa%23b&merge_request%5Btarget_branch%5D=main",
    "git@bitbucket.org:team/app.git":
      "https://bitbucket.org/team/app/pull-requests/new?source=wt%2Fa%23b&dest=main",
    "git@example.com:github.com/app.git": null,
    "/srv/github.com/app.git": null,
    "C:\\github.com\\app": null,
  };
  for (const [remote, page] of Object.entries(PAGES)) {
    it(`is known or not for ${remote}`, () =>
      assert.equal(pullRequestPage(remote, "wt/a#b", "main"), page));
  }

  it("is taken from another host's answer", () => {
    const page = "https://code.example.com/app/-/merge_requests/new?x=1";
    assert.equal(
      pageInAnswer(`remote: To create one, visit:\nremote:   ${page}  \nremote:\n`),
      page,
    );
    assert.equal(pageInAnswer("remote: See https://example.com/status\n"), null);
  });
});
