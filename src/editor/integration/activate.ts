import type { Editor } from "../editor";

export const activateIntegration: (editor: Editor) => void = () => undefined;
