import type { Editor } from "../editor";
import { reopenOnArrival } from "../removal/reopen";
import { addBranchCommands } from "./branches";
import { addCleanUpCommand } from "./clean-up";
import { followMoves } from "./follow-moves";
import { addHealthCommands } from "./health";
import { mergedNotes } from "./merged-notes";
import { addPlaceCommands } from "./places";
import { sweepAtStartUp } from "./sweep";

export function activateUpkeep(editor: Editor): void {
  editor.rowContributions.push({ notes: mergedNotes });
  addCleanUpCommand(editor);
  addBranchCommands(editor);
  addPlaceCommands(editor);
  addHealthCommands(editor);
  sweepAtStartUp(editor);
  editor.model.forEachProject((project) => {
    followMoves(editor, project);
    reopenOnArrival(editor, project);
  });
}
