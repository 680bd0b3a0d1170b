import { randomUUID } from "node:crypto";
import { exampleFor } from "../base/config/example.ts";
import { asCurl } from "../domain/log/curl.ts";
import type { Endpoint, Reference } from "./types.ts";

/** Marks a path's parameter until the path has been quoted. */
const PARAMETER = /~~(\w+)~~/g;

/** A command that runs as it is pasted. The credential and the path's parameters are shell variables. */
export function curlOf({ name, baseUrl, contract }: Reference, endpoint: Endpoint): string {
  const { method, path, key } = endpoint;
  const text = JSON.stringify(bodyOf(endpoint));
  const target = path
    .replace(/\/:(\w+)/g, (_, parameter: string) => `/~~${variableFor(parameter)}~~`)
    .replace(/\*$/, "");
  const command = asCurl({
    method,
    origin: baseUrl,
    target: target + queryOf(endpoint),
    credential: endpoint.public ? null : (contract.credentials[0] ?? null),
    // One that every route's command shared would be refused from the second command on.
    key: key === "none" ? null : randomUUID(),
    contentType: text ? "application/json" : null,
    body: text ? { kind: "json", text, bytes: text.length, truncated: false } : null,
  });
  const filled = command.replace(PARAMETER, (_, variable) => `'"\${${variable}:?}"'`).replace(/"''( \\$|$)/m, '"$1');
  return name === "ops" ? filled.replace("$API_KEY", "$OPS_TOKEN") : filled;
}

/** With a prefix, since a parameter may be called `path` or `user`, and the shell has variables of those names. */
const variableFor = (parameter: string) => `THE_${parameter.toUpperCase()}`;

function bodyOf({ example, body }: Endpoint): unknown {
  if (example !== undefined || body === null) return example;
  return body === "any" ? {} : body.required ? exampleFor(body.schema) : undefined;
}

function queryOf({ query }: Endpoint): string {
  if (!query?.required?.length) return "";
  const values = Object.entries(exampleFor(query) ?? {}).map(([name, value]) => [name, String(value)]);
  return `?${new URLSearchParams(values)}`;
}
