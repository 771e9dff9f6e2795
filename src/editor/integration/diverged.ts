import { cancelled, t, type WtaskError } from "../../core/shared";
import { ask } from "../ui/messages";

/** Takes the refusal `target_diverged`. */
export async function askAboutDivergence({
  message,
  details,
}: WtaskError): Promise<"merge" | "local"> {
  const [merge, local] = [t("Merge {0} First", String(details.upstream)), t("Merge Locally")];
  const question = t("Merge {0} into {1} first?", String(details.upstream), String(details.target));
  const answer = await ask(question, message, merge, local);
  if (answer === undefined) throw cancelled();
  return answer === merge ? "merge" : "local";
}
