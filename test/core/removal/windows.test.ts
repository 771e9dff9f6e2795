import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { openRepository } from "../../../src/core/model/open-repository";
import { takeLease } from "../../../src/core/store/leases";
import { read, rejectsWith } from "../../support/sandbox";
import { makeScene, summarize, type Scene } from "./scenario";

function openWindow({ manager, path }: Scene) {
  const window = {
    unsaved: [] as { path: string; text: string }[],
    steps: [] as string[],
    label: "a window",
    place: path,
    unsavedEditors: () => window.unsaved,
    shells: async () => [],
    vacate: async () => void window.steps.push(`vacate ${fs.existsSync(path)}`),
    onVacated: () => void window.steps.push("vacated"),
  };
  return Object.assign(window, manager.removal.attend(path, window));
}

describe("removal and windows", () => {
  it("has every window leave before the folder moves, unless nobody asked for the removal", async () => {
    const scene = await makeScene();
    const windows = [openWindow(scene), openWindow(scene)];
    await rejectsWith(scene.manager.removal.remove("fix", { automatic: true }), "work_at_risk");
    await scene.manager.removal.remove("fix");
    for (const { steps } of windows) assert.deepEqual(steps, ["vacate true", "vacated"]);
    assert.deepEqual((await scene.manager.removal.restore("fix")).used_by, []);
  });

  it("refuses unsaved text, and after a discard restores it beside the saved file", async () => {
    const scene = await makeScene();
    const window = openWindow(scene);
    window.unsaved = [{ path: "src/b.txt", text: "typed" }];
    await rejectsWith(scene.manager.removal.remove("fix"), "work_at_risk", /src\/b.txt/);
    assert.deepEqual(window.steps, []);
    await scene.manager.removal.remove("fix", { discard: true });
    await scene.manager.removal.compactTrash();
    await scene.manager.removal.restore("fix");
    const texts = ["b.txt", "b.unsaved.txt"].map((name) => read(scene.path, "src", name));
    assert.deepEqual(texts, ["two\n", "typed"]);
  });

  it("stops for an editor that became unsaved after the last check", async () => {
    const scene = await makeScene();
    const window = openWindow(scene);
    const answers = [[], [{ path: "a.txt", text: "typed" }]];
    window.unsavedEditors = () => answers.shift();
    await rejectsWith(scene.manager.removal.remove("fix"), "work_at_risk", /a.txt/);
    assert.ok(fs.existsSync(join(scene.path, "a.txt")));
    window.dispose();
  });

  it("stops if a window cannot leave", async () => {
    const scene = await makeScene();
    const window = openWindow(scene);
    window.vacate = () => Promise.reject(new Error("The notebook was not saved."));
    await rejectsWith(scene.manager.removal.remove("fix"), "window_stayed", /notebook/);
    window.dispose();
  });

  it("counts a window that does not answer as work at risk", async () => {
    const { main, manager, path } = await makeScene();
    takeLease((await openRepository(main, {})).store, { path, kind: "window", label: "frozen" });
    const { discarded } = await manager.removal.remove("fix", { discard: true });
    assert.deepEqual(summarize(discarded), ["window_silent"]);
  });
});
