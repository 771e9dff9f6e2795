import { readdirSync, readlinkSync } from "node:fs";
import { connect } from "node:net";
import { readTextIfPresent } from "./files";
import { processesOf, type ProcessTree } from "./process-tree";
import { askSystemPatiently } from "./system-tool";

/** A TCP port, with the loopback address at which it can be reached. */
export interface Listener {
  host: string;
  port: number;
}

const CONNECT_MS = 1000;

/** Where a command and all that it started listen. Addresses of the network alone are left out. */
export async function listenersOf(tree: ProcessTree): Promise<Listener[]> {
  if (process.platform === "linux") return readProc(processesOf(tree));
  const asked = process.platform === "win32" ? askWindows(tree.pid) : askLsof(processesOf(tree));
  // lsof fails when it finds nothing.
  return asked.catch(() => []);
}

export function answers({ host, port }: Listener): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, timeout: CONNECT_MS });
    const end = (answered: boolean) => (): void => {
      socket.destroy();
      resolve(answered);
    };
    socket.on("connect", end(true)).on("error", end(false)).on("timeout", end(false));
  });
}

function onLoopback(address: string, port: number): Listener[] {
  // A socket on all IPv6 addresses usually takes IPv4 too.
  if (address === "::" || address === "*") {
    return ["127.0.0.1", "::1"].map((host) => ({ host, port }));
  }
  if (address === "0.0.0.0") return [{ host: "127.0.0.1", port }];
  return address === "::1" || address.startsWith("127.") ? [{ host: address, port }] : [];
}

function readProc(pids: readonly number[]): Listener[] {
  const LISTENING = "0A";
  const open = new Set(pids.flatMap(openFilesOf));
  return ["tcp", "tcp6"]
    .flatMap((table) => readTextIfPresent(`/proc/net/${table}`)?.split("\n") ?? [])
    .flatMap((line) => {
      const [, local = "", , state, , , , , , inode = ""] = line.trim().split(/\s+/);
      if (state !== LISTENING || !open.has(`socket:[${inode}]`)) return [];
      const [address = "", port = ""] = local.split(":");
      return onLoopback(decodeAddress(address), parseInt(port, 16));
    });
}

function openFilesOf(pid: number): string[] {
  const orNone = (read: () => string[]): string[] => {
    try {
      return read();
    } catch {
      // It has just ended or closed the file, or is another user's.
      return [];
    }
  };
  const folder = `/proc/${pid}/fd`;
  return orNone(() => readdirSync(folder)).flatMap((file) =>
    orNone(() => [readlinkSync(`${folder}/${file}`)]),
  );
}

/** The kernel prints an address as 32-bit words, the low byte first. */
function decodeAddress(hex: string): string {
  const bytes = Buffer.from(hex, "hex").swap32();
  const ordered = bytes.toString("hex");
  if (/^(0{20}ffff)?.{8}$/.test(ordered)) return bytes.subarray(-4).join(".");
  return ordered.replace(/^0{31}0?/, "::");
}

async function askLsof(pids: readonly number[]): Promise<Listener[]> {
  if (pids.length === 0) return [];
  const only = ["-a", "-p", pids.join(","), "-iTCP", "-sTCP:LISTEN"];
  const output = await askSystemPatiently("lsof", "-nPw", ...only, "-F", "n");
  return [...output.matchAll(/^n\[?(.*?)\]?:(\d+)$/gm)].flatMap(([, address = "", port]) =>
    onLoopback(address, Number(port)),
  );
}

async function askWindows(root: number): Promise<Listener[]> {
  const script =
    "Get-CimInstance Win32_Process | % { '{0} {1}' -f $_.ProcessId, $_.ParentProcessId }";
  const [processes, sockets] = await Promise.all([
    askSystemPatiently("powershell.exe", "-NoProfile", "-Command", script),
    askSystemPatiently("netstat", "-ano"),
  ]);
  const rows = [...processes.matchAll(/^(\d+) (\d+)/gm)];
  const members = new Set([String(root)]);
  for (const member of members) {
    for (const [, pid = "", parent] of rows) if (parent === member) members.add(pid);
  }
  // The state's name is translated, but only a listener has the remote port 0.
  return [...sockets.matchAll(/^ *TCP +\[?(\S*?)\]?:(\d+) +\S+:0 .* (\d+)\s*$/gm)].flatMap(
    ([, address = "", port, pid = ""]) =>
      members.has(pid) ? onLoopback(address, Number(port)) : [],
  );
}
