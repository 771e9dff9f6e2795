/** A remote's web page. Never with the user name or token that a remote's address may hold. */
export function webAddressOf(remoteUrl: string): URL | null {
  const address = remoteUrl.includes("://")
    ? remoteUrl
    : remoteUrl.replace(/^([^/:]{2,}):\/?/, "ssh://$1/");
  if (!URL.canParse(address)) return null;
  const { protocol, host, hostname, pathname } = new URL(address);
  if (!hostname) return null;
  const site = protocol.startsWith("http")
    ? `${protocol}//${host}`
    : // Hosts have a name of their own for SSH over port 443, and users add a suffix for each key.
      `https://${hostname.replace(/^(alt)?ssh\./, "").replace(/^(git(?:hub|lab)\.com|bitbucket\.org)-.*/, "$1")}`;
  return new URL(site + pathname.replace(/(\.git)?\/?$/, ""));
}
