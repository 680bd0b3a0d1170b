import { parse as parseQuery } from "node:querystring";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { type ParsedBody, parseBody, type Reader } from "../../base/body/parse.ts";
import { choicesOf, jsonSchemaOf } from "../../base/config/json-schema.ts";
import type { Route } from "../../base/config/route.ts";
import { type FieldError, Problem } from "../../base/contracts/problem.ts";
import { collect } from "../../base/http/collect.ts";
import { formatSize } from "../../base/util/units.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { unlessStopping } from "../../runtime/stopping.ts";
import type { ApiRequest, Call } from "../call.ts";
import { mayBeRetried } from "./key.ts";

export interface Input {
  /** As sent. An upstream always gets these. */
  bytes: Buffer;
  parsed: ParsedBody;
  body: unknown;
  query: unknown;
}

const NO_BYTES = Buffer.alloc(0);

export async function readBody(runtime: Runtime, { incoming, ticket }: Call, route: Route): Promise<Buffer> {
  const { load } = runtime;
  const { body, headers } = incoming;
  if (!body) return NO_BYTES;
  const declared = Number(headers["content-length"] ?? 0);
  if (declared <= route.maxBodyBytes) {
    // Room for all of a known length is taken at once. Otherwise many uploads could each get halfway and none finish.
    load.reserve(ticket, declared);
    // A small body mostly comes in one packet with its headers.
    if (declared > 0 && body.readableLength === declared && !body.destroyed) return body.read();
    const onChunk = declared > 0 ? undefined : (size: number) => load.reserve(ticket, size);
    const bytes = await unlessStopping(runtime, collect(body, route.maxBodyBytes, onChunk)).catch((error) => {
      throw error instanceof Problem ? error : Problem.invalid([{ field: "body", message: "It did not arrive whole" }]);
    });
    if (bytes) return bytes;
  }
  // The rest is read and dropped: a client that is still sending would miss the answer if the socket closed.
  body.resume();
  throw new Problem(
    "body_too_large",
    `The body is larger than this route's limit of ${formatSize(route.maxBodyBytes)}.`,
  );
}

export async function validateInput(call: ApiRequest, route: Route, bytes: Buffer): Promise<Input> {
  // What a public route only passes on is neither compared nor read, so it need not be well formed.
  const headers = route.public && !route.readsBody ? {} : call.incoming.headers;
  const parsed = await parseBody(bytes, headers, readerOf(call, route));
  const fields: FieldError[] = [];

  const given = call.search ? { ...parseQuery(call.search.slice(1), "&", "=", { maxKeys: 0 }) } : {};
  const strict = route.query ?? (route.handler && call.api.contract.strictQuery);
  const declared = route.query && parametersOf(route.query);
  for (const [name, value] of declared ? Object.entries(given) : []) {
    if (declared?.get(name)?.isList) given[name] = [value ?? []].flat();
  }
  const query = route.query ? await validate(route.query, given, "query", fields) : given;
  if (strict && call.search) {
    // A validator that gives no JSON Schema shows what it declares by what it lets through.
    const supported = declared ? [...declared.keys()] : Object.keys(route.query ? (query ?? given) : {});
    const message = `Unknown query parameter. ${supported.length > 0 ? `Supported: ${supported.join(", ")}` : "This route takes none"}`;
    fields.unshift(...Object.keys(given).flatMap((field) => (supported.includes(field) ? [] : { field, message })));
  }

  const body = route.body ? await validate(route.body, parsed.value, "body", fields) : parsed.value;
  if (fields.length > 0) throw Problem.invalid(fields);
  return { bytes, parsed, body, query };
}

const parameters = new WeakMap<StandardSchemaV1, Map<string, { isList: boolean }> | null>();

/** What a query's schema declares, or null if it cannot say. A list that is sent once looks like a plain value. */
function parametersOf(validator: StandardSchemaV1) {
  if (!parameters.has(validator)) {
    const root = jsonSchemaOf(validator, "input") ?? {};
    const shapes = choicesOf(root, root).filter(({ properties }) => properties);
    const declared = shapes
      .flatMap(({ properties = {} }) => Object.entries(properties))
      .map(([name, schema]) => {
        const types = choicesOf(schema, root).flatMap(({ type }) => type ?? "any");
        return [
          name,
          { isList: types.includes("array") && types.every((type) => type === "array" || type === "null") },
        ] as const;
      });
    parameters.set(validator, shapes.length > 0 ? new Map(declared) : null);
  }
  return parameters.get(validator);
}

function readerOf(request: ApiRequest, { handler, readsBody, price, quota, job }: Route): Reader {
  if (readsBody) return handler ? "handler" : "rules";
  return price || quota || job || mayBeRetried(request) ? "fingerprint" : "none";
}

async function validate(schema: StandardSchemaV1, value: unknown, root: string, fields: FieldError[]) {
  const result = await schema["~standard"].validate(value);
  if (!result.issues) return result.value;
  for (const { path = [], message } of result.issues) {
    const field = path.map((step) => String(typeof step === "object" ? step.key : step)).join(".");
    fields.push({ field: field || root, message });
  }
  return undefined;
}
