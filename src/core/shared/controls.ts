/** How a front end follows and stops long work. The core never prompts or prints. */
export interface Controls {
  signal?: AbortSignal;
  /** A way out is on offer until the next message. */
  onProgress?: (message: string, wayOut?: WayOut) => void;
  /** Live output of a user's command. */
  onOutput?: (text: string) => void;
}

/** Lets the work go on without what it is waiting for. */
export interface WayOut {
  label: string;
  /** How to get the same on the command line. */
  hint: string;
  take: () => void;
}
