export type { Server } from "../model";
export { followLogs, keepServer, readLogs, serve, type Log } from "../run";
