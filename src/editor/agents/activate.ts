import type { Editor } from "../editor";

export const activateAgents: (editor: Editor) => void = () => undefined;
