export { deleteComment, listen, saveComment, takeMessages, waitingMessages } from "../agents";
export type { ReviewComment } from "../model";
export {
  attendAgent,
  deliverQueued,
  sendMessage as send,
  sendComments,
  sendFailure,
  sendQueued,
  type SendOptions,
  type Sent,
} from "../workflows";
