import assert from "node:assert/strict";
import { makeRepository } from "../support/sandbox";
import { closeClients, connect } from "./client";

describe("the tools' schemas", () => {
  afterEach(closeClients);

  it("name no dialect, since VS Code 1.101 drops a tool that names 2020-12", async () => {
    const main = makeRepository();
    for (const owner of [undefined, "one"]) {
      const { tools, refuses } = await connect(main, owner);
      assert.doesNotMatch(JSON.stringify(tools), /\$schema/);
      assert.ok(tools.find(({ name }) => name === "task_get").inputSchema.properties.task_id);
      await refuses("task_list", { force: true }, /force/);
    }
  });
});
