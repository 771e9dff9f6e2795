import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { makeInstalling, picture, stayOffline, suite } from "../packages/support";
import { choose } from "./sampling";
import { strike } from "./strike";

suite("npm")("preparing packages", function () {
  this.timeout(600_000);
  stayOffline();

  for (const fault of ["kill", "full disk"] as const) {
    it(`leaves nothing that is used later after a ${fault}`, async () => {
      const { main, manager, create, installed } = await makeInstalling("npm");
      const place = { main, sandbox: dirname(main) };
      const fresh = picture(await installed("fresh"), "node_modules");
      const shelf = dirname(manager.spare.status().packages[0].path);
      await manager.spare.drop();
      const { steps } = await strike(place, ["spare", "prepare"]);
      // While the install's result is kept, and while the waiting copy is made.
      const chosen = [/\/draft-\w+\/kept\//, /\/draft-\w+\/copy\//].map((where) => {
        const writes = steps.flatMap((step, at) =>
          where.test(step) && !step.includes("needs no space") ? at + 1 : [],
        );
        assert.ok(writes.length > 0, `Nothing was written in ${where}.`);
        return choose(writes, 1);
      });
      for (const step of (await Promise.all(chosen)).flat()) {
        await manager.spare.drop();
        await strike(place, ["spare", "prepare"], fault, step);
        const { path } = await create(`after-${step}`);
        assert.deepEqual(picture(path, "node_modules"), fresh, steps[step - 1]);
        await manager.spare.drop();
        assert.deepEqual(readdirSync(shelf), ["owner"]);
      }
    });
  }
});
