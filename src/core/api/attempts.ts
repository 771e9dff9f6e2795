export {
  chooseAttempt as choose,
  compareAttempts as compare,
  otherAttempts as others,
  undoChoice,
  type AttemptReport,
  type AttemptChoice,
} from "../workflows";
