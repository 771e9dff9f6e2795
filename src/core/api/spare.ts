export { drop, prepare, status, type SpareStatus } from "../workflows";
