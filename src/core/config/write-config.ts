import { applyEdits, modify } from "jsonc-parser";
import type { Repository } from "../repository";
import { invalid } from "../shared";
import { canonical, writeAtomically } from "../system";
import { configFileSchema, type ConfigFile } from "./definition";
import { describeIssue } from "./issues";
import { privateConfigFile } from "./layers";
import { readSettings, readUserText } from "./settings-file";

/** Sets keys in this clone's own file, and keeps its comments. `disposable` is added to, and undefined removes. */
export function updatePrivateConfig(repo: Repository, changes: ConfigFile): Promise<void> {
  const [issue] = configFileSchema.safeParse(changes).error?.issues ?? [];
  if (issue) return Promise.reject(invalid("invalid_config", describeIssue(issue).message));
  const file = privateConfigFile(repo);
  return repo.store.locked(() => {
    const earlier = readSettings(file, configFileSchema).disposable ?? [];
    const settings = changes.disposable
      ? { ...changes, disposable: [...new Set([...earlier, ...changes.disposable])] }
      : changes;
    const formattingOptions = { insertSpaces: true, tabSize: 2 };
    let text = readUserText(file) ?? "{}\n";
    for (const [key, value] of Object.entries(settings)) {
      text = applyEdits(text, modify(text, [key], value, { formattingOptions }));
    }
    writeAtomically(canonical(file), text);
  });
}
