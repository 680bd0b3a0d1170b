import { expect, test } from "vitest";
import { clientAddress, requestOrigin } from "./peer.ts";

function seen(headers, trustedProxies = 1) {
  const peer = { headers: { host: "10.0.0.5:3000", ...headers }, address: "10.0.0.1", secure: false };
  const trust = { publicUrl: null, trustedProxies };
  return `${clientAddress(peer, trust)} ${requestOrigin(peer, trust)}`;
}

const HTTPS = { host: "api.example.com", "x-forwarded-proto": "https" };

test.each([
  ["AWS ALB", { ...HTTPS, "x-forwarded-for": "6.6.6.6, 203.0.113.7", "x-forwarded-port": "443" }, 1],
  ["AWS ALB with the client's port", { ...HTTPS, "x-forwarded-for": "203.0.113.7:8080" }, 1],
  ["AWS API Gateway", { forwarded: "by=3.235.32.1;for=203.0.113.7;host=api.example.com;proto=https" }, 1],
  [
    "CloudFront",
    { host: "api.example.com", "x-forwarded-for": "203.0.113.7", "cloudfront-forwarded-proto": "https" },
    1,
  ],
  [
    "Azure Application Gateway",
    { "x-forwarded-for": "203.0.113.7:51234", "x-forwarded-proto": "https", "x-original-host": "api.example.com" },
    1,
  ],
  ["Google Cloud, which adds its own address", { ...HTTPS, "x-forwarded-for": "6.6.6.6,203.0.113.7,34.1.2.3" }, 2],
  [
    "a proxy that shouts",
    { host: "API.example.com:443", "x-forwarded-proto": "HTTPS", forwarded: "For=203.0.113.7" },
    1,
  ],
  ["a client that sends Forwarded itself", { ...HTTPS, "x-forwarded-for": "203.0.113.7", forwarded: "for=6.6.6.6" }, 1],
])("the caller is found behind %s", (_, headers, proxies) => {
  expect(seen(headers, proxies)).toBe("203.0.113.7 https://api.example.com");
});

test.each([
  { "x-forwarded-for": "2001:db8::1" },
  { "x-forwarded-for": "[2001:db8::1]:8080" },
  { forwarded: 'for=6.6.6.6, for="[2001:db8::1]:4711"' },
])("an IPv6 address is read from %j", (headers) => {
  expect(seen(headers)).toBe("2001:db8::1 http://10.0.0.5:3000");
});

test("nothing is believed with no proxy in front, nor what is no address or host", () => {
  const forwarded = "for=6.6.6.6;host=evil.example;proto=https";
  expect(seen({ forwarded, "x-original-host": "evil.example" }, 0)).toBe("10.0.0.1 http://10.0.0.5:3000");
  expect(seen({ forwarded: "for=_hidden;host=a/b" })).toBe("10.0.0.1 http://localhost");
});
