export { checkIntegrated, integratedStates, type IntegratedState } from "./integrated";
