import { tmpdir } from "node:os";
import { join } from "node:path";
import { digest } from "../shared";
import { readTextIfPresent, writeAtomically } from "./files";
import { askSystem } from "./system-tool";

/**
 * Names this Mac, whose host name changes with the network. Undefined elsewhere, or if the system
 * does not say. The user's temporary folder, which no other machine shares, spares asking again.
 */
export function machineId(): string | undefined {
  if (process.platform !== "darwin") return undefined;
  const file = join(tmpdir(), "wtask-machine");
  let id: string | undefined;
  try {
    id = readTextIfPresent(file) || undefined;
    if (id) return id;
    const hardware = askSystem("ioreg", "-rd1", "-c", "IOPlatformExpertDevice");
    const uuid = /"IOPlatformUUID" = "(.+)"/.exec(hardware)?.[1];
    id = uuid && digest(uuid).slice(0, 16);
    if (id) writeAtomically(file, id, { flush: false });
  } catch {
    // A sandbox may refuse any of it.
  }
  return id;
}
