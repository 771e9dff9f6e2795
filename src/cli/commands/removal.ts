import type { Command } from "commander";
import type { Session } from "../session";

export const addRemovalCommands: (program: Command, session: Session) => void = () => undefined;
