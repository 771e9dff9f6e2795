import type { Command } from "commander";
import type { Session } from "../session";

export const addSpareCommands: (program: Command, session: Session) => void = () => undefined;
