import common from "../../.mocharc.json" with { type: "json" };
import { slow } from "./files.mjs";

export default { ...common, spec: slow };
