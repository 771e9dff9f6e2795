import type { Editor } from "../editor";
import { addBranchCommands } from "./branches";
import { addCleanUpCommand } from "./clean-up";
import { addHealthCommands } from "./health";
import { showMergedNotes } from "./merged-notes";
import { addPlaceCommands } from "./places";
import { sweepAtStartUp } from "./sweep";

export function activateUpkeep(editor: Editor): void {
  showMergedNotes(editor);
  addCleanUpCommand(editor);
  addBranchCommands(editor);
  addPlaceCommands(editor);
  addHealthCommands(editor);
  sweepAtStartUp(editor);
}
