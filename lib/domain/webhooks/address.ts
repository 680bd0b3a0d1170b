import { BlockList, isIP } from "node:net";

/** IANA's special-purpose ranges that are not globally reachable, multicast, and Azure's host agent. */
const SPECIAL_IPV4 = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "168.63.129.16/32",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.0.2.0/24",
  "192.88.99.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "198.51.100.0/24",
  "203.0.113.0/24",
  "224.0.0.0/3",
];

/** Within global unicast: protocol assignments (Teredo among them), documentation, and 6to4 tunnels. */
const SPECIAL_IPV6 = ["2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"];

/** IPv4-mapped and NAT64 addresses end in an IPv4 address, and lead wherever that does. */
const EMBEDDINGS = ["::ffff:", "64:ff9b::"];

function embedded(range: string): string[] {
  const [address, bits] = range.split("/");
  return EMBEDDINGS.map((prefix) => `${prefix}${address}/${96 + Number(bits)}`);
}

function listOf(ranges: string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [address = "", bits] = range.split("/");
    list.addSubnet(address, Number(bits), isIP(address) === 4 ? "ipv4" : "ipv6");
  }
  return list;
}

const routable = listOf(["0.0.0.0/0", "2000::/3", ...embedded("0.0.0.0/0")]);
const special = listOf([...SPECIAL_IPV4, ...SPECIAL_IPV4.flatMap(embedded), ...SPECIAL_IPV6]);

/** False for loopback, private, link-local and all other addresses that are not on the public internet. */
export function isPublicAddress(address: string): boolean {
  const family = isIP(address) === 4 ? "ipv4" : "ipv6";
  return isIP(address) !== 0 && routable.check(address, family) && !special.check(address, family);
}

const bare = (host: string) => host.replace(/^\[(.*)\]$/, "$1").replace(/\.$/, "");

/** A host may be listed alone, or with a port. */
export function isListed({ hostname, port, protocol }: URL, allowHosts: string[]): boolean {
  const withPort = `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
  return allowHosts.some((host) => bare(host) === bare(hostname) || host === withPort);
}

/** Whether the URL alone shows a receiver to be off limits. `URL` has rewritten every spelling of an address. */
export function isPlainlyPrivate(url: URL, allowHosts: string[]): boolean {
  if (isListed(url, allowHosts)) return false;
  const host = bare(url.hostname);
  return isIP(host) ? !isPublicAddress(host) : /(^|\.)localhost$/.test(host);
}
