import { z } from "zod";
import type { Incoming } from "../base/http/message.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Writer } from "./commit.ts";

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
export type CallName = `${Method} /${string}`;

type ParamNames<Path> = Path extends `${string}/:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParamNames<`/${Tail}`>
    : Rest
  : never;
export type Params<Name> = Record<ParamNames<Name>, string>;

/** What every handler gets. Its audience adds the rest, such as who is calling. */
export interface BaseContext<Name = CallName, Input = unknown> extends Writer {
  runtime: Runtime;
  name: Name;
  params: Params<Name>;
  input: Input;
  now: number;
  requestId: string;
  incoming: Incoming;
  /** Added to the response, also if that is an error. */
  headers: Headers;
}

/** By each role that a call may name, what its handler gets besides. The role `anyone` needs no credential. */
export type Roles = Record<string, object>;

type Item<Output> = Output extends { data: (infer Element)[] } ? Element : never;

/** Lets a list be downloaded whole, with `format=csv`. */
export interface CsvSpec<Context, Element> {
  /** The file's name, without its ending. */
  filename(context: Context): string;
  columns(context: Context): string[];
  /** By default each item is one row, and its fields are the columns. */
  rows?(item: Element): Record<string, unknown>[];
  /** The columns that hold whole units. Each is repeated at the end as a decimal, after the column `currency`. */
  money?: {
    columns: string[];
    /** Whose unit they are in. By default that of each row's `api`. */
    apiOf?(context: Context): string | Promise<string>;
  };
}

export interface Spec<Role, Context, Input extends z.ZodType, Output extends z.ZodType> {
  /** The least role that may make the call. */
  role: Role;
  summary: string;
  /** What a write is called in the audit log, such as `customer.create`. */
  action?: string;
  status?: 200 | 201;
  /** A strict object: the query of a GET or a DELETE, and otherwise the JSON body. */
  input?: Input;
  output: Output;
  /** For an output that is text to be sent as it is, and not JSON. */
  contentType?: string;
  csv?: NoInfer<CsvSpec<Context, Item<z.output<Output>>>>;
  handler(context: NoInfer<Context>): NoInfer<z.output<Output> | Promise<z.output<Output>>>;
}

/** A call as a table holds it. */
export interface DeclaredCall<
  Role = string,
  Name extends CallName = CallName,
  Input extends z.ZodType = z.ZodType,
  Output extends z.ZodType = z.ZodType,
> extends Pick<Spec<Role, never, Input, Output>, "role" | "summary" | "output" | "contentType"> {
  name: Name;
  method: Method;
  /** Under its audience's path, with `:name` for a parameter. */
  path: string;
  action: string;
  status: 200 | 201;
  input: Input;
  inputIn: "query" | "body";
  csv?: CsvSpec<BaseContext, Record<string, unknown>>;
  handler(context: BaseContext): unknown;
}

const NO_INPUT = z.strictObject({});

/** Makes the `defineCall` of one audience. */
export const callsFor =
  <Audience extends Roles>() =>
  <
    Name extends CallName,
    Role extends keyof Audience,
    Output extends z.ZodType,
    Input extends z.ZodType = typeof NO_INPUT,
  >(
    name: Name,
    spec: Spec<Role, BaseContext<Name, z.output<Input>> & Audience[Role], Input, Output>,
  ) => {
    const [method, path] = name.split(" ");
    const inputIn = method === "GET" || method === "DELETE" ? "query" : "body";
    // The router checks the role and the input before it runs a handler, which is what makes the context's types true.
    const call: unknown = { name, method, path, inputIn, action: name, status: 200, input: NO_INPUT, ...spec };
    return call as DeclaredCall<Role, Name, Input, Output>;
  };

/** A table of calls as types, by each call's name, for the pages that make them. */
export type TypesOf<Calls extends Pick<DeclaredCall, "name" | "input" | "output">> = {
  [Call in Calls as Call["name"]]: {
    /** The path's `:parameters` and the input, in one object. */
    args: Params<Call["name"]> &
      (z.input<Call["input"]> extends Record<string, never> ? unknown : z.input<Call["input"]>);
    input: z.input<Call["input"]>;
    output: z.output<Call["output"]>;
    /** One item of a list. */
    item: Item<z.output<Call["output"]>>;
  };
};
