export { runCheckoutHook } from "./checkout-hook";
export { checkOut } from "./checkout";
export { installsInto, isLinkedTo, shieldLinkedPackages } from "./linked-packages";
export { registerAgain } from "./register-again";
export { refreshFreshIndexes } from "./spare/fresh-index";
export { keepSpare } from "./spare/keep-spare";
export { findSpareLeftovers } from "./spare/leftovers";
export { drop, prepare, status, type SpareStatus } from "./spare/lifecycle";
export { isInCone, listFolders, readCone, setCone } from "./sparse";
