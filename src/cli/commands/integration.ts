import type { Command } from "commander";
import type { Session } from "../session";

export const addIntegrationCommands: (program: Command, session: Session) => void = () => undefined;
