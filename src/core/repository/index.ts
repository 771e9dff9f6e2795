export type { Chore } from "./chore";
export { ownCommand, spawnCli, type OwnCommand } from "./own-command";
export type { Host, Primary, PrimaryCheckout, Repository } from "./repository";
