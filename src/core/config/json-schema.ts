import * as z from "zod/mini";
import { configFileSchema } from "./definition";

/** The schema that editors use to complete and check a configuration file. */
export function configJsonSchema(): object {
  return {
    ...z.toJSONSchema(configFileSchema, { target: "draft-7" }),
    title: "Worktree Tasks configuration",
    allowComments: true,
    allowTrailingCommas: true,
  };
}
