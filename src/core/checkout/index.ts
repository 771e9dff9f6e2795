export { runCheckoutHook } from "./checkout-hook";
export { checkOut } from "./checkout";
export { installsInto, isLinkedTo, shieldLinkedPackages } from "./linked-packages";
export { registerAgain } from "./register-again";
export { refreshFreshIndexes, wasSlowFor } from "./spare/fresh-index";
export { keepSpare } from "./spare/keep-spare";
export { findSpareLeftovers } from "./spare/leftovers";
export {
  checkoutStatus,
  dropCheckout,
  prepareCheckout,
  requireRoom,
  type CheckoutStatus,
} from "./spare/lifecycle";
export { isHeld, noteSpareNeeded, RETRY_AFTER_SECONDS, UNUSED_AFTER_SECONDS } from "./spare/state";
export { isInCone, listFolders, readCone, setCone } from "./sparse";
