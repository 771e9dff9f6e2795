export type { Agent } from "./current-agent";
export { stop } from "./stop";
