import { asCurl } from "../domain/log/curl.ts";
import type { Endpoint, Reference } from "./types.ts";

/** A command to start from. What the reader must fill in is in capitals. */
export function curlOf({ name, baseUrl, contract }: Reference, endpoint: Endpoint): string {
  const { method, path, key, body, example } = endpoint;
  const text = example === undefined ? null : JSON.stringify(example);
  const sendsBody = text !== null || (body !== "any" && body?.required);
  const command = asCurl({
    method,
    origin: baseUrl,
    target: path.replace(/\/:\w+/g, (parameter) => `/${parameter.slice(2).toUpperCase()}`).replace(/\*$/, "PATH"),
    credential: endpoint.public ? null : (contract.credentials[0] ?? null),
    key: key === "none" ? null : "NEW-UUID",
    contentType: sendsBody ? "application/json" : null,
    body: text === null ? (sendsBody ? "unknown" : null) : { kind: "json", text, bytes: text.length, truncated: false },
  });
  return name === "ops" ? command.replace("$API_KEY", "$OPS_TOKEN") : command;
}
