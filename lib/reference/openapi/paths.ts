import type { Endpoint } from "../types.ts";

/** The only ones that OpenAPI 3.1 has a place for. */
const METHODS = ["GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH", "TRACE"];

export interface Placed {
  endpoint: Endpoint;
  /** Such as `/v1/orders/{id}`. */
  template: string;
  parameters: object[];
  /** Such as `PostV1OrdersById`, and unique. */
  name: string;
}

/** OpenAPI forbids two paths that differ only in their parameters' names, so the first names them for both. */
export function place(endpoints: Endpoint[]): Placed[] {
  const templates = new Map<string, string>();
  const placed: Placed[] = [];
  const isWildcard = ({ path }: Endpoint) => path.endsWith("*");
  for (const endpoint of endpoints.toSorted((a, b) => Number(isWildcard(a)) - Number(isWildcard(b)))) {
    const { method, path } = endpoint;
    const own = path
      .replace(/[{}]/g, encodeURIComponent)
      .replace(/\/:(\w+)/g, "/{$1}")
      .replace(/\*$/, /\/:path\b/.test(path) ? "{rest}" : "{path}");
    const shape = own.replace(/\{\w+\}/g, "{}");
    const template = templates.get(shape) ?? own;
    const isTaken = placed.some((other) => other.template === template && other.endpoint.method === method);
    if (isTaken || !METHODS.includes(method)) continue;
    templates.set(shape, template);

    const parameters = [...template.matchAll(/\{(\w+)\}(\/)?/g)].map(([, name, more]) => ({
      name,
      in: "path",
      required: true,
      schema: { type: "string" },
      ...(isWildcard(endpoint) && !more && { description: "The rest of the path, which may hold slashes." }),
    }));
    const words = `${method.toLowerCase()} ${template.replaceAll("{", "by ")}`.match(/[a-z0-9]+/gi) ?? [];
    const name = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
    const isNamed = placed.some((other) => other.name === name);
    placed.push({ endpoint, template, parameters, name: isNamed ? `${name}_${placed.length}` : name });
  }
  return placed;
}
