import { homedir } from "node:os";
import { parse } from "node:path";
import { configFileSchema, privateConfigFile, readSettings, updatePrivateConfig } from "../config";
import type { Repository } from "../repository";
import { invalid, t } from "../shared";
import { findProgram } from "../system";

/** Why this line would start no agent, if so. */
export function faultOfAgent(repo: Repository, line: string): string | null {
  const [program] = wordsOf(line);
  if (!program) return t("Give a command to run.");
  const isFound = findProgram(program, { cwd: repo.openedFrom }) !== null;
  return isFound ? null : t('The program "{0}" was not found.', program);
}

/** Keeps a typed command as an agent of this clone, and returns its name. */
export async function addAgent(repo: Repository, line: string): Promise<string> {
  const fault = faultOfAgent(repo, line);
  if (fault) throw invalid("command_needed", fault);
  const command = wordsOf(line);
  if (!line.includes("${prompt}")) command.push("${prompt}");
  const { name } = parse(command[0] ?? "");
  const { agents } = readSettings(privateConfigFile(repo), configFileSchema);
  await updatePrivateConfig(repo, { agents: { ...agents, [name]: command } });
  return name;
}

/** Quotes hold a word together. A backslash stays, as Windows has it in paths. */
function wordsOf(line: string): string[] {
  return (line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2").replace(/^~(?=[\\/])/, homedir),
  );
}
