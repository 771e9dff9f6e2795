import type { Editor } from "../editor";

export const activateRemoval: (editor: Editor) => void = () => undefined;
