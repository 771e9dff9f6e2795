import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { commit, git, makeRepository, read, rejectsWith, write } from "../../support/sandbox";
import { lines, makeScenario } from "./scenario";

const OUTPUT = { 15: "line 15\noutput 42" };

/** As nbstripout does, the filter keeps a notebook's output from git. */
function withNotebook() {
  const files = { ".gitattributes": "*.nb filter=strip\n", "a.nb": lines(), "a.txt": lines() };
  const main = makeRepository(files);
  git(main, "config", "filter.strip.clean", "sed /^output/d");
  return makeScenario({}, main);
}

describe("content that a clean filter hides", () => {
  it("stops an integration that would overwrite it, and no other", async () => {
    const { main, integration, committed } = await withNotebook();
    await committed("one", { "a.nb": lines({ 2: "one" }) });
    await committed("two", { "a.txt": "two" });
    write(main, { "a.nb": lines(OUTPUT) });
    git(main, "add", "a.nb");
    assert.equal((await integration.integrate(["two"])).error, null);
    const { error } = await integration.integrate(["one"]);
    assert.equal(read(main, "a.nb"), lines(OUTPUT));
    assert.deepEqual([error?.code, error?.details.files], ["hidden_content", ["a.nb"]]);

    rmSync(join(main, "a.nb"));
    git(main, "restore", "a.nb");
    await integration.integrate(["one"]);
    assert.equal(read(main, "a.nb"), lines({ 2: "one" }));
  });

  it("stops an update that would overwrite it, and no other", async () => {
    const { main, integration, edited } = await withNotebook();
    const mine = lines({ 2: "one", ...OUTPUT });
    const one = await edited("one", { "a.nb": mine });
    commit(main, { "a.txt": "main" }, "Text");
    // A rebase writes the branch's own files anew.
    const rebase = integration.updateFromTarget("one", { commit: "Mine", rebase: true });
    await rejectsWith(rebase, "hidden_content", /a\.nb/);
    assert.equal((await integration.updateFromTarget("one")).outcome, "updated");

    commit(main, { "a.nb": lines({ 8: "main" }) }, "Notebook");
    await rejectsWith(integration.updateFromTarget("one"), "hidden_content", /a\.nb/);
    assert.equal(read(one, "a.nb"), mine);
  });
});
