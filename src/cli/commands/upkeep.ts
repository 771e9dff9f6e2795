import type { Command } from "commander";
import type { Session } from "../session";

export const addUpkeepCommands: (program: Command, session: Session) => void = () => undefined;
