// Runs a program in a new network namespace, where one loopback port leads to the stand-in's socket.
import { spawn } from "node:child_process";
import { connect, createServer } from "node:net";
import process from "node:process";

const [socket, port, program, ...args] = process.argv.slice(2);

createServer((near) => {
  const far = connect(socket).on("error", () => near.destroy());
  near.on("error", () => far.destroy());
  near.pipe(far).pipe(near);
}).listen(Number(port), "127.0.0.1", () => {
  spawn(program, args, { stdio: "inherit" }).on("exit", (code) => process.exit(code ?? 1));
});
