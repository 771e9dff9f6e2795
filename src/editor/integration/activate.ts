import { activateAttempts } from "../attempts/activate";
import type { Editor } from "../editor";
import { stackNotes } from "../views/stack-notes";
import { addDetachCommand } from "./detach";
import { changedFileItems } from "./file-rows";
import { addFinishCommands } from "./finish";
import { receiveConflicts } from "./merge-editor";
import { addMoveCommands } from "./move-changes";
import { rowNotes } from "./notes";
import { addReviewCommands } from "./review";
import { cacheReviews } from "./review-cache";
import { serveRevisions } from "./revisions";
import { Runner } from "./runner";
import { serveShortPaths } from "./short-paths";
import { addShowConflicts } from "./show-conflicts";
import { addVerifyCommand } from "./verify";

export function activateIntegration(editor: Editor): void {
  editor.model.forEachProject(cacheReviews);
  editor.model.forEachProject((project) => receiveConflicts(editor, project));
  editor.rowContributions.unshift({ notes: stackNotes });
  editor.rowContributions.push({ notes: rowNotes, children: changedFileItems });
  serveRevisions(editor);
  serveShortPaths(editor);
  addReviewCommands(editor);
  addShowConflicts(editor);
  activateAttempts(editor);
  const runner = new Runner(editor);
  addVerifyCommand(editor, runner);
  addFinishCommands(editor, runner);
  addMoveCommands(editor, runner);
  addDetachCommand(editor, runner);
}
