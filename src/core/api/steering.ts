export { deleteComment, saveComment, takeMessages, unsentComments } from "../agents";
export type { ReviewComment } from "../model";
