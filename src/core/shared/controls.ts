/** How a front end follows and stops long work. The core never prompts or prints. */
export interface Controls {
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
  /** Live output of a user's command. */
  onOutput?: (text: string) => void;
}
