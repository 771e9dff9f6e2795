export type { WriteTime } from "./copy";
export { returnPackages } from "./give-back";
export { readProject } from "./inputs";
export { parseInstall } from "./install-command";
export { providePackages } from "./install";
export { installsIn, splitAtInstalls } from "./joined-line";
export {
  dropPackages,
  keepPackages,
  listPackages,
  readyLatestPackages,
  readyPackages,
  type KeptPackages,
} from "./upkeep";
