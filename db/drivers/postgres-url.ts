import type { ClientConfig } from "pg";
import { parse, toClientConfig } from "pg-connection-string";

/** One server that a URL names. */
export interface Server {
  config: ClientConfig;
  /** The URL says nothing about TLS, so it is used if the server offers it, as `psql` does. */
  tlsOptional: boolean;
}

const CONNECT_MS = 2000;
const PARTS = /^(?<start>\w+:\/\/(?:[^/?]*@)?)(?<hosts>[^/?]*)(?<path>[^?]*)(?:\?(?<query>.*))?$/s;

/** Reads a URL as node-postgres does, and also what only `psql` would understand in it. */
export function serversOf(url: string): Server[] {
  const { start = "", hosts = "", path = "", query } = PARTS.exec(url)?.groups ?? {};
  const parameters = new URLSearchParams(query);
  // It names no file: it asks for the CAs that are trusted anyway.
  if (parameters.get("sslrootcert") === "system") {
    parameters.delete("sslrootcert");
    parameters.set("sslmode", "verify-full");
  }
  // node-postgres checks the certificate in all of these, and has announced that it will stop doing so.
  const lenient = parameters.get("uselibpqcompat") === "true";
  if (!lenient && ["prefer", "require", "verify-ca"].includes(parameters.get("sslmode") ?? ""))
    parameters.set("sslmode", "verify-full");

  return hosts.split(",").map((host) => {
    const parsed = parse(`${start}${host}${path || "/"}?${parameters}`);
    const config = toClientConfig(parsed);
    const overSocket = (config.host || process.env.PGHOST)?.startsWith("/");
    return {
      config: {
        ...config,
        // `toClientConfig` would drop this spelling, and TLS with it.
        ...(typeof parsed.ssl === "string" && { ssl: { rejectUnauthorized: parsed.ssl !== "no-verify" } }),
        database: parameters.get("dbname") ?? config.database,
        connectionTimeoutMillis: Number(parameters.get("connect_timeout")) * 1000 || CONNECT_MS,
        enableChannelBinding: ["prefer", "require"].includes(parameters.get("channel_binding") ?? ""),
      },
      tlsOptional: parsed.ssl === undefined && !process.env.PGSSLMODE && !overSocket,
    };
  });
}
