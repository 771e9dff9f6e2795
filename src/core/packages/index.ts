export { installInputs, readProject } from "./inputs";
export { parseInstall, type Install } from "./install-command";
