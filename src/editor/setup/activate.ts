import type { Editor } from "../editor";

export const activateSetup: (editor: Editor) => void = () => undefined;
