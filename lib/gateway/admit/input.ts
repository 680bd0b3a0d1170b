import { parse as parseQuery } from "node:querystring";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { NO_BODY, type ParsedBody, parseBody, type Reader } from "../../base/body/parse.ts";
import type { Route } from "../../base/config/route.ts";
import { type FieldError, Problem } from "../../base/contracts/problem.ts";
import { isPriced } from "../../domain/pricing/quote.ts";
import { TINY_BYTES } from "../../runtime/body-thread.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { ApiRequest } from "../call.ts";
import { decodeRequest, examine } from "./examine.ts";
import { mayBeRetried } from "./key.ts";
import { parametersOf } from "./query.ts";

interface ReadBody {
  /** As sent. An upstream always gets these. */
  bytes: Buffer;
  /** The same, or decoded if they were read and came compressed. */
  plain: Buffer;
  parsed: ParsedBody;
  /** Undefined where it can be made from `parsed`, and null where the call was not expected to need one. */
  fingerprint: string | null | undefined;
}

export interface Input extends ReadBody {
  body: unknown;
  query: unknown;
}

/** Reads a body as far as anyone needs it, and validates it and the query. */
export async function readInput(runtime: Runtime, request: ApiRequest, route: Route, bytes: Buffer) {
  const read: ReadBody = { bytes, plain: bytes, parsed: NO_BODY, fingerprint: undefined };
  if (request.search.length > TINY_BYTES) await request.ticket.turn();
  if (bytes.length === 0) return validateInput(request, route, read);
  const compared = mayBeCompared(request, route);
  if (!compared && !route.readsBody) {
    // What is only passed on need not even be well formed.
    read.fingerprint = null;
    return validateInput(request, route, read);
  }

  const { headers } = request.incoming;
  const plain = headers["content-encoding"]
    ? await decodeRequest(request, route, { bytes, headers })
    : { bytes, headers };
  read.plain = plain.bytes;
  // A JSON value takes at least a byte.
  if (plain.bytes.length <= Math.min(TINY_BYTES, route.maxValues)) {
    read.parsed = await parseBody(plain.bytes, plain.headers, readerOf(route));
  } else Object.assign(read, await examine(runtime, request, route, plain, readerOf(route), compared));
  return validateInput(request, route, read);
}

/** A job's request was compared when it was accepted. */
const mayBeCompared = (request: ApiRequest, route: Route) =>
  request.ticket.isCall &&
  !route.public &&
  (mayBeRetried(request) || isPriced(route) || Boolean(route.quota || route.job || route.once));

export const readerOf = ({ handler, readsBody }: Route): Reader =>
  readsBody ? (handler ? "handler" : "rules") : "fingerprint";

export async function validateInput(request: ApiRequest, route: Route, read: ReadBody): Promise<Input> {
  const { bytes, plain, parsed, fingerprint } = read;
  const fields: FieldError[] = [];

  const given = request.search ? { ...parseQuery(request.search.slice(1), "&", "=", { maxKeys: 0 }) } : {};
  const strict = route.query ?? (route.handler && request.api.contract.strictQuery);
  const declared = route.query && parametersOf(route.query);
  for (const [name, value] of declared ? Object.entries(given) : []) {
    if (declared?.get(name)) given[name] = [value ?? []].flat();
  }
  const query = route.query ? await validate(route.query, given, "query", fields) : given;
  if (strict && request.search) {
    // A validator that gives no JSON Schema shows what it declares by what it lets through.
    const supported = declared ? [...declared.keys()] : Object.keys(route.query ? (query ?? given) : {});
    const message = `Unknown query parameter. ${supported.length > 0 ? `Supported: ${supported.join(", ")}` : "This route takes none"}`;
    fields.unshift(...Object.keys(given).flatMap((field) => (supported.includes(field) ? [] : { field, message })));
  }

  const value = route.readsBody ? parsed.value : undefined;
  const body = route.body ? await validate(route.body, value, "body", fields) : value;
  if (fields.length > 0) throw Problem.invalid(fields);
  return { bytes, plain, parsed, fingerprint, body, query };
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
