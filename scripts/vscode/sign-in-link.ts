import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/**
 * Serves a secret link that signs in to code-server and goes on to the window.
 * An editor is a shell, so even on loopback it needs a password; the link spares typing it.
 * It works because a cookie belongs to a host, whatever the port.
 */
export async function serveSignInLink(windowUrl: string, password: string): Promise<string> {
  const login = await fetch(new URL("/login", windowUrl), {
    method: "POST",
    body: new URLSearchParams({ password }),
    redirect: "manual",
  });
  const cookies = login.headers.getSetCookie();
  if (cookies.length === 0) throw new Error(`code-server refused to sign in (${login.status}).`);

  const server = createServer((request, response) => {
    if (request.url !== `/${password}`) response.writeHead(404).end();
    else response.writeHead(302, { "set-cookie": cookies, location: windowUrl }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/${password}`;
}
