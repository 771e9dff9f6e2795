import type { Editor } from "../editor";

export const activateUpkeep: (editor: Editor) => void = () => undefined;
