/**
 * To add an ops call:
 * 1. Declare it with `defineCall` in `calls/<area>.ts`, and list the area in `table.ts`. See `calls/customers.ts`.
 * 2. A read asks `runtime.store.report`. A list takes `listInput`, gives `pageOf`, and uses `paginate`.
 *    If it shows the request log or its rollups, it first awaits `catchUpLog`.
 * 3. A write is a function in `changes/<area>.ts`, listed in `changes/index.ts`, which the handler runs with `commit`.
 * Routing, the role check, validation, the idempotency key, the audit row, OpenAPI and the dashboard's types follow.
 */
import { z } from "zod";
import type { Role } from "../../db/vocabulary.ts";
import type { Incoming } from "../base/http/message.ts";
import type { Actor } from "../domain/operators/changes/change.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Writer } from "./commit.ts";

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
export type CallName = `${Method} /${string}`;
/** The least role that may make a call. `anyone` needs no credential. */
export type Access = Role | "anyone";

type ParamNames<Path> = Path extends `${string}/:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParamNames<`/${Tail}`>
    : Rest
  : never;
export type Params<Name> = Record<ParamNames<Name>, string>;

export interface CallContext<Name = CallName, Input = unknown, Who = Actor> extends Writer {
  runtime: Runtime;
  name: Name;
  params: Params<Name>;
  input: Input;
  actor: Who;
  now: number;
  requestId: string;
  incoming: Incoming;
  /** An API's OpenAPI document. It is handed in, because the reference is itself made from these calls. */
  openApi(api: string, incoming: Incoming): Promise<Record<string, unknown> | undefined>;
  /** Added to the response, also if that is an error. */
  headers: Headers;
}

type Item<Output> = Output extends { data: (infer Element)[] } ? Element : never;

/** Lets a list be downloaded whole, with `format=csv`. */
export interface CsvSpec<Context, Element> {
  /** The file's name, without its ending. */
  filename(context: Context): string;
  columns(context: Context): string[];
  /** By default each item is one row, and its fields are the columns. */
  rows?(item: Element): Record<string, unknown>[];
}

interface Spec<Name, Least, Input extends z.ZodType, Output extends z.ZodType> {
  role: Least;
  summary: string;
  /** What a write is called in the audit log, such as `customer.create`. */
  action?: string;
  status?: 200 | 201;
  /** A strict object: the query of a GET or a DELETE, and otherwise the JSON body. */
  input?: Input;
  output: Output;
  /** For an output that is text to be sent as it is, and not JSON. */
  contentType?: string;
  csv?: NoInfer<CsvSpec<CallContext<Name, z.output<Input>>, Item<z.output<Output>>>>;
  handler(
    context: NoInfer<CallContext<Name, z.output<Input>, Least extends Role ? Actor : Actor | null>>,
  ): NoInfer<z.output<Output> | Promise<z.output<Output>>>;
}

/** A call as the table holds it. */
export interface OpsCall<
  Name extends CallName = CallName,
  Least extends Access = Access,
  Input extends z.ZodType = z.ZodType,
  Output extends z.ZodType = z.ZodType,
> extends Pick<Spec<Name, Least, Input, Output>, "role" | "summary" | "output" | "contentType"> {
  name: Name;
  method: Method;
  /** Under /api/ops/v1, with `:name` for a parameter. */
  path: string;
  action: string;
  status: 200 | 201;
  input: Input;
  inputIn: "query" | "body";
  csv?: CsvSpec<AnyContext, Record<string, unknown>>;
  handler(context: AnyContext): unknown;
}

export type AnyContext = CallContext<CallName, unknown, Actor | null>;

const NO_INPUT = z.strictObject({});

export function defineCall<
  Name extends CallName,
  Least extends Access,
  Output extends z.ZodType,
  Input extends z.ZodType = typeof NO_INPUT,
>(name: Name, spec: Spec<Name, Least, Input, Output>) {
  const [method, path] = name.split(" ");
  const inputIn = method === "GET" || method === "DELETE" ? "query" : "body";
  // The router checks the role and the input before it runs a handler, which is what makes the context's types true.
  const call: unknown = { name, method, path, inputIn, action: name, status: 200, input: NO_INPUT, ...spec };
  return call as OpsCall<Name, Least, Input, Output>;
}
