import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { commit, eventually, git, read } from "../../support/sandbox";
import { projectWithAgent } from "../../support/scripted-agent";
import { brief, work } from "./support";

/** Runs task #1 with `--integrate`, and calls `meanwhile` during the agent's first turn. */
async function overtaken(
  script: string,
  meanwhile: (project: Awaited<ReturnType<typeof projectWithAgent>>) => unknown,
) {
  const project = await projectWithAgent(`await until("go"); ${script}`, [[]]);
  const running = work(project.manager, { integrate: true });
  try {
    await eventually(() => project.turns(1).length);
    await meanwhile(project);
  } finally {
    project.open("go");
  }
  return { ...project, tasks: await running };
}

describe("working through tasks and merging them", () => {
  it("starts each from what has landed before it", async () => {
    const script = `fs.appendFileSync("README.md", id + "\\n")`;
    const { main, manager, turns } = await projectWithAgent(script, [[], [], [2]]);
    const tasks = await work(manager, { integrate: true, jobs: 1 });
    assert.deepEqual(brief(tasks), ["completed", "completed", "completed"]);
    assert.equal(read(main, "README.md"), "# App\n1\n2\n3\n");
    assert.equal(tasks[2].merged.commit, git(main, "rev-parse", "main"));
    assert.equal([1, 2, 3].flatMap(turns).length, 3);
  });

  it("has the agent resolve a conflict, without git", async () => {
    const { main, tasks, turns } = await overtaken(
      `put("README.md", turn === 1 ? "Ours\\n" : "Both\\n")`,
      ({ main }) => commit(main, { "README.md": "Theirs\n" }),
    );
    assert.deepEqual(brief(tasks), ["completed"]);
    assert.match(turns(1)[1].prompt, /conflicts[^]*README\.md/);
    assert.equal(read(main, "README.md"), "Both\n");
  });

  it("never lands conflict markers, even staged ones", async () => {
    const { main, tasks } = await overtaken(
      `turn === 1 ? put("README.md", "Ours\\n") : git("add", "--all")`,
      ({ main }) => commit(main, { "README.md": "Theirs\n" }),
    );
    assert.deepEqual(brief(tasks), ["needs_user: unresolved_conflicts"]);
    assert.equal(read(main, "README.md"), "Theirs\n");
  });

  it("nor markers that the agent has committed", async () => {
    const { main, tasks } = await overtaken(
      `turn === 1 ? put("README.md", "Ours\\n") : git("commit", "--allow-empty", "-am", "Merge")`,
      ({ main }) => commit(main, { "README.md": "Theirs\n" }),
    );
    assert.deepEqual(brief(tasks), ["needs_user: unresolved_conflicts"]);
    assert.equal(read(main, "README.md"), "Theirs\n");
  });

  it("sends back what fails only together with the target", async () => {
    const { main, tasks, turns } = await overtaken(
      `turn === 1 ? put("job") : fs.rmSync("bug")`,
      ({ main }) => commit(main, { bug: "" }),
    );
    assert.deepEqual(brief(tasks), ["completed"]);
    assert.match(turns(1)[1].prompt, /found a bug/);
    assert.deepEqual(
      ["job", "bug"].map((file) => existsSync(join(main, file))),
      [true, false],
    );
  });

  it("neither lands nor completes a task that the user has released meanwhile", async () => {
    const { main, manager, tasks } = await overtaken(`put("job")`, ({ manager }) =>
      manager.tasks.release(1),
    );
    assert.deepEqual(brief(tasks), ["taken"]);
    assert.equal(manager.tasks.get(1).status, "pending");
    assert.ok(!existsSync(join(main, "job")));
  });
});
