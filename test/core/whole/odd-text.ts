/** What a terminal would act on: every control character but a line break, and direction overrides. */
export const TERMINAL_CONTROL = /(?!\n)[\p{Cc}\u202a-\u202e]/u;
