import { expect, test } from "vitest";
import { isPlainlyPrivate, isPublicAddress } from "./address.ts";

// These are pure functions: nothing here is connected to.

const PRIVATE_IPV4 = [
  ...["0.0.0.0", "10.0.0.1", "10.255.255.255", "100.64.0.0", "100.127.255.255", "127.0.0.1", "127.255.255.254"],
  ...["169.254.0.1", "169.254.255.255", "172.16.0.0", "172.31.255.255", "192.0.0.8", "192.168.0.1", "198.19.0.1"],
  ...["224.0.0.1", "240.0.0.1", "255.255.255.255"],
];
const PUBLIC_IPV4 = ["9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0", "172.15.255.255", "172.32.0.0"];
const embeddings = (address) => [address, `::ffff:${address}`, `64:ff9b::${address}`];

test.each([
  ...PRIVATE_IPV4.flatMap(embeddings),
  ...["::", "::1", "0:0:0:0:0:0:0:1", "fe80::1", "fe80::1%eth0", "FD12:3456::1", "fc00::", "fec0::1", "ff02::1"],
  // Mapped in hex, IPv4-compatible, translated, local NAT64, 6to4 and Teredo.
  ...["::ffff:7f00:1", "::127.0.0.1", "::ffff:0:10.0.0.1", "64:ff9b:1::a00:1", "2002:7f00:1::", "2001:0:a00:1::1"],
  ...["", "example.com", "127.1"],
])("%s is not public", (address) => {
  expect(isPublicAddress(address)).toBe(false);
});

test.each([...PUBLIC_IPV4.flatMap(embeddings), "2600::1", "2a00:1::1", "2001:200::1"])("%s is public", (address) => {
  expect(isPublicAddress(address)).toBe(true);
});

test.each([
  ...["127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "0177.0.0.1", "127.0.0.1.", "0", "①②⑦.0.0.1"],
  ...["[::1]", "[::ffff:127.0.0.1]", "localhost", "LOCALHOST.", "app.localhost"],
])("a URL with the host %s shows a private receiver", (host) => {
  expect(isPlainlyPrivate(new URL(`http://${host}/hook`), [])).toBe(true);
});

test.each([
  ["https://hooks.example.com", [], false],
  ["http://127.0.0.1:9000", ["127.0.0.1"], false],
  ["http://127.0.0.1:9000", ["127.0.0.1:9000"], false],
  ["http://127.0.0.1:9001", ["127.0.0.1:9000"], true],
  ["https://127.0.0.1", ["127.0.0.1:443"], false],
  ["http://[::1]:9000", ["::1"], false],
  ["http://[::1]:9000", ["[::1]"], false],
  ["http://127.0.0.2", ["127.0.0.1"], true],
  ["http://app.localhost", ["localhost"], true],
])("%s with allowHosts %j is refused: %s", (url, allowHosts, refused) => {
  expect(isPlainlyPrivate(new URL(url), allowHosts)).toBe(refused);
});
