import type { Command } from "commander";
import type { Session } from "../session";

export const addAgentCommands: (program: Command, session: Session) => void = () => undefined;
