/** SHA-256, in hex. node:crypto is loaded on first use, as most commands never need it. */
export function digest(content: string | Buffer): string {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(content).digest("hex");
}
