import { isIP } from "node:net";
import type { Redis } from "ioredis";

export const CONNECT_MS = 3_000;

/** A cluster's answer when another of its nodes has the key. An IPv6 host comes without brackets. */
const MOVED = /^MOVED \d+ (.*):(\d+)$/;

/** A client that reconnects for as long as it lives, and always to the primary. */
export async function openRedis(url: string): Promise<Redis> {
  const { Redis } = await import("ioredis");
  const { protocol, hostname } = new URL(url);
  const named = protocol === "rediss:" && !isIP(hostname.replace(/^\[|]$/g, ""));
  let primary: { host?: string; port: number } | undefined;

  const client: Redis = new Redis(url, {
    // Node sends no name by itself, and some hosts pick the server and its certificate by it.
    ...(named && { tls: { servername: hostname } }),
    // By default ioredis keeps commands through an outage, and would count them long after their calls were answered.
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    // A host that vanished closes no socket.
    connectTimeout: CONNECT_MS,
    socketTimeout: CONNECT_MS,
    disconnectTimeout: 200,
    // After a failover the old primary stays up as a replica. In cluster mode it also names the new one.
    reconnectOnError({ message }) {
      const [moved, movedHost, movedPort] = MOVED.exec(message) ?? [];
      if (moved) primary = { host: movedHost || host, port: Number(movedPort) };
      return moved !== undefined || message.includes("READONLY");
    },
    retryStrategy(attempt) {
      // A primary's address is tried once. Only the URL's is sure to outlive the next failover.
      Object.assign(client.options, primary ?? { host, port });
      primary = undefined;
      return Math.min((attempt - 1) * 50, 500);
    },
  });
  const { host, port } = client.options;
  return client;
}

/** 1 for a Redis that is not in cluster mode, which refuses the question. */
export async function countShards(client: Redis): Promise<number> {
  const info = await client.cluster("INFO").catch(() => "");
  return Number(/^cluster_size:(\d+)/m.exec(info)?.[1] ?? 1);
}

const REMEDIES: [RegExp, string][] = [
  [/WRONGPASS|NOAUTH|invalid password/, "Put the right user and password in REDIS_URL, percent-encoded."],
  [
    /NOPERM|unknown command .eval|user executing the script/i,
    "Allow this user EVAL, EVALSHA, TIME, HGET, HSET, HDEL and PEXPIRE on the keys under ONCEGATE_REDIS_PREFIX.",
  ],
  [/READONLY/, "Point REDIS_URL at the primary, not at a replica."],
  [
    /certificate|altnames/i,
    "Use the host name that its certificate has, and set NODE_EXTRA_CA_CERTS to its CA's file.",
  ],
];

/** What to change, if the error is one that waiting does not mend. */
export const remedyFor = (reason: string) => REMEDIES.find(([pattern]) => pattern.test(reason))?.[1];
