import { isIP } from "node:net";
import { header, type Incoming } from "./message.ts";

type Peer = Pick<Incoming, "headers" | "address" | "secure">;

export interface ProxyTrust {
  publicUrl: string | null;
  /** How many proxies stand in front. Only what they added to X-Forwarded-* is believed. */
  trustedProxies: number;
}

/** The entry that the outermost trusted proxy added. Those to its left are the client's own words. */
function forwarded({ headers }: Peer, name: string, proxies: number): string | undefined {
  const entries = proxies > 0 ? header(headers, name)?.split(",") : undefined;
  return entries?.[Math.max(0, entries.length - proxies)]?.trim();
}

export function clientAddress(peer: Peer, { trustedProxies }: ProxyTrust): string | null {
  const claimed = forwarded(peer, "x-forwarded-for", trustedProxies);
  return claimed && isIP(claimed) ? claimed : peer.address;
}

/** The scheme and host that the client called. */
export function requestOrigin(peer: Peer, { trustedProxies }: ProxyTrust): string {
  const secure = peer.secure || forwarded(peer, "x-forwarded-proto", trustedProxies) === "https";
  const host = forwarded(peer, "x-forwarded-host", trustedProxies) ?? header(peer.headers, "host") ?? "";
  return `${secure ? "https" : "http"}://${/^([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/i.test(host) ? host : "localhost"}`;
}

/** Where links for customers point. */
export const publicOrigin = (peer: Peer, trust: ProxyTrust) => trust.publicUrl ?? requestOrigin(peer, trust);
