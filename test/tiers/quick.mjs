import common from "../../.mocharc.json" with { type: "json" };
import { quick } from "./files.mjs";

export default { ...common, spec: quick };
