import assert from "node:assert/strict";
import { join } from "node:path";
import { thisProcess } from "../../../src/core/system/holder";
import { git, rejectsWith, write } from "../../support/sandbox";
import { assertSound, projectWithWork } from "../../support/upkeep";

const elsewhere = { ...thisProcess(), host: "another-machine", machine: "another" };

function leaveLease(main: string, path: string, holder: object) {
  const lease = { id: "one", path, kind: "command", label: "npm test", holder, since: 1 };
  write(main, { ".git/wtask/leases/one.json": JSON.stringify(lease) });
}

describe("lock and unlock", () => {
  it("use git's own lock, with the reason as typed", async () => {
    const { manager, main, path } = await projectWithWork();
    const reason = "--upload-pack docs\n第二行";
    await manager.upkeep.lock("fix", reason);
    assert.equal((await manager.worktrees.get("fix")).lock_reason, reason);
    assert.throws(() => git(main, "worktree", "remove", "--force", path), /locked/);
    await rejectsWith(manager.upkeep.lock("fix", "Another reason"), "worktree_locked");
    assert.equal((await manager.upkeep.unlock("fix")).locked, false);
    assert.equal((await manager.upkeep.lock("fix")).lock_reason, null);
    await rejectsWith(manager.upkeep.lock(main), "main_checkout");
  });
});

describe("breaking a lease", () => {
  it("ends the hold of a process that cannot be checked", async () => {
    const { manager, main, path } = await projectWithWork();
    leaveLease(main, path, elsewhere);
    await rejectsWith(manager.upkeep.move("fix", `${path}2`), "worktree_in_use", /npm test/);
    assert.equal((await manager.upkeep.doctor({ fix: true })).problems[0].code, "lease_unchecked");
    assert.equal((await manager.upkeep.breakLease("fix"))[0].host, "another-machine");
    await assertSound(manager);
  });

  it("never ends the hold of a running process", async () => {
    const { manager, main, path } = await projectWithWork();
    leaveLease(main, path, thisProcess());
    await rejectsWith(manager.upkeep.breakLease("fix"), "holder_running");
    write(join(main, ".git/wtask/lock"), { claim: JSON.stringify(thisProcess()) });
    await rejectsWith(manager.upkeep.breakLease(), "holder_running");
  });

  it("frees the repository's lock", async () => {
    const { manager, main } = await projectWithWork();
    write(join(main, ".git/wtask/lock"), { claim: JSON.stringify(elsewhere) });
    assert.equal((await manager.upkeep.doctor()).problems[0].code, "lock_unchecked");
    await manager.upkeep.breakLease();
    assert.equal((await manager.tasks.add({ subject: "Goes through" })).id, 2);
  });
});
