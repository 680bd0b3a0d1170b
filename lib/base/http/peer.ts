import { isIP } from "node:net";
import { header, type Incoming } from "./message.ts";

type Peer = Pick<Incoming, "headers" | "address" | "secure">;

export interface ProxyTrust {
  publicUrl: string | null;
  /** How many proxies stand in front. Only what they added to the forwarding headers is believed. */
  trustedProxies: number;
}

/** For each parameter of RFC 7239's `Forwarded`, the headers that say the same. The first that is there counts. */
const HEADERS = {
  for: ["x-forwarded-for"],
  proto: ["x-forwarded-proto", "cloudfront-forwarded-proto"],
  // The second is Azure Application Gateway's.
  host: ["x-forwarded-host", "x-original-host"],
};

/** What the outermost trusted proxy said. The entries to its left are the client's own words. */
function forwarded({ headers }: Peer, parameter: keyof typeof HEADERS, proxies: number): string | undefined {
  if (proxies === 0) return undefined;
  const name = HEADERS[parameter].find((name) => headers[name] !== undefined);
  const entries = header(headers, name ?? "forwarded")?.split(",");
  const entry = entries?.[Math.max(0, entries.length - proxies)]?.trim();
  if (name || entry === undefined) return entry;
  const pair = entry.split(/\s*;\s*/).find((pair) => pair.toLowerCase().startsWith(`${parameter}=`));
  return pair?.slice(parameter.length + 1).replaceAll('"', "");
}

export function clientAddress(peer: Peer, { trustedProxies }: ProxyTrust): string | null {
  const entry = forwarded(peer, "for", trustedProxies);
  // Azure adds the client's port, and so can AWS: `203.0.113.7:51234`, `[2001:db8::1]:51234`.
  const claimed = entry?.replace(/^(?:\[(.*)\]|([\d.]+))(?::\d+)?$/, "$1$2");
  return claimed && isIP(claimed) ? claimed : peer.address;
}

/** The host that the client called, with its port if it named one. */
export function requestHost(peer: Peer, { trustedProxies }: ProxyTrust): string {
  const host = forwarded(peer, "host", trustedProxies) ?? header(peer.headers, "host") ?? "";
  return /^([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/i.test(host) ? host : "localhost";
}

/** The scheme and host that the client called, written as a browser writes its `Origin`. */
export function requestOrigin(peer: Peer, trust: ProxyTrust): string {
  const secure = peer.secure || forwarded(peer, "proto", trust.trustedProxies)?.toLowerCase() === "https";
  const host = requestHost(peer, trust).toLowerCase();
  const usualPort = secure ? ":443" : ":80";
  return `${secure ? "https" : "http"}://${host.endsWith(usualPort) ? host.slice(0, -usualPort.length) : host}`;
}

/** Where links for customers point. */
export const publicOrigin = (peer: Peer, trust: ProxyTrust) => trust.publicUrl ?? requestOrigin(peer, trust);
