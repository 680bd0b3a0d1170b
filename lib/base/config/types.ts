import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { ContractName } from "../contracts/index.ts";
import type { ContractChanges } from "../contracts/types.ts";
import type { Page } from "../util/cursor.ts";
import type { Duration, Size } from "../util/units.ts";
import type { MeterConfig } from "./meter.ts";
import type { UpstreamConfig } from "./upstream.ts";

type Awaitable<Value> = Value | Promise<Value>;
type AnyBody = Record<string, unknown>;
type AnyQuery = Record<string, string | string[] | undefined>;

export interface ListOptions {
  /** 1 to 1,000; 50 by default. */
  limit?: number;
  cursor?: string | null;
  offset?: number;
  /** Top-level fields that must be equal. An undefined value tests nothing. */
  where?: Record<string, unknown>;
}

/** The calling customer's own JSON documents. */
export interface Records {
  /** If the record, found or not, changes before this call's writes commit, nothing commits. */
  get<Value = AnyBody>(collection: string, id: string): Promise<Value | null>;
  /** Newest first. Staged writes do not show here, nor in `count`. */
  list<Value = AnyBody>(collection: string, options?: ListOptions): Promise<Page<Value>>;
  count(collection: string, where?: ListOptions["where"]): Promise<number>;
  /** Staged: it commits with a success, or not at all. */
  put(collection: string, id: string, value: unknown): void;
  /** Staged, like `put`. */
  delete(collection: string, id: string): void;
}

export interface Context<Body = AnyBody, Query = AnyQuery> {
  /** The `body` schema's output; without one, the JSON value, a form's fields, text or bytes. */
  body: Body;
  /** Percent-decoded. What a wildcard matched is under `*`. */
  params: Record<string, string>;
  query: Query;
  /** By lower-case name, or through `get` in any case. */
  headers: Record<string, string | undefined> & { get(name: string): string | null };
  /** On a public route there is no customer, and reading this throws. */
  readonly customer: { id: string; plan: string; externalId: string | null; user: string | null };
  requestId: string;
  /** The same for every attempt at one operation. Pass it to whatever else must not run twice. */
  operationId: string;
  /** From 1. */
  attempt: number;
  /** Aborts when time is up or the attempt is superseded, and after a hang-up only under `onHangUp: "stop"`. */
  readonly signal: AbortSignal;
  readonly records: Records;
  /** Shows in a job's document. */
  progress(pct: number, step?: string): void;
  /** Throws an error that the caller gets in the contract's envelope. */
  fail(status: number, code: string, message: string, detail?: Record<string, unknown>): never;
}

export interface HandlerResult {
  /** 200 by default. */
  status?: number;
  /** Sent as JSON. */
  body?: unknown;
  headers?: Record<string, string | number | string[]>;
  /** To charge less than the price. A fraction of a unit is carried to the customer's next charge. */
  charge?: number;
  /** On a metered route, what was used. */
  usage?: Record<string, number | undefined>;
  /** To use less of a quota than was reserved, or with a negative amount to give some back. */
  quota?: Record<string, number>;
}

export interface JobConfig {
  type: string;
  /** How long an attempt usually takes. Default `30s`. */
  estimate?: Duration;
  /** The most that one attempt may take. Default `10m`. */
  timeout?: Duration;
  /** The wait after each failed attempt. Default `["30s", "2m", "10m"]`. */
  backoff?: Duration[];
}

export interface RouteConfig<Body = AnyBody, Query = AnyQuery> {
  /** Runs in process. Without one, the call goes to the API's upstream. */
  handler?(ctx: Context<Body, Query>): Awaitable<HandlerResult | Response>;
  /**
   * Asked how a call ended whose key is held, with that call's `ctx`, less its credentials. It returns the answer that the
   * call should have got, `"not_run"`, or undefined if it does not know yet.
   */
  recover?(ctx: Context<Body, Query>): Awaitable<HandlerResult | Response | "not_run" | null | undefined>;
  /** Default `standard` for GET, HEAD and OPTIONS, else `write`. */
  pool?: string;
  /** What an API key with scopes must have to call it. Without one, only API keys without scopes may. */
  scope?: string;
  /** Whole units, reserved in full and charged on a success. A function must be pure. */
  price?: number | ((ctx: Context<Body, Query>) => number);
  /** In place of `price`: charges for what a call used. */
  meter?: MeterConfig<Body, Query>;
  /** How much of each quota to reserve. A function must be pure. */
  quota?: Record<string, number> | ((ctx: Context<Body, Query>) => Record<string, number>);
  /** Whether a call needs an idempotency key. The contract gives the default. */
  key?: "required" | "optional";
  /** A rerun does no harm, so an uncertain ending or a 5xx is run again on a retry. */
  retrySafe?: boolean;
  /** Whether the answer is passed on as it arrives. By default, only events, JSON lines, and sound or video of no length. */
  stream?: boolean;
  /** What becomes of a stream without a key when its caller leaves. Default `finish`, or `stop` for an LLM's meter. */
  onHangUp?: "finish" | "stop";
  timeout?: Duration;
  maxBody?: Size;
  /** The most JSON values or form fields in a body that your code reads. Default 200,000. */
  maxValues?: number;
  body?: StandardSchemaV1<unknown, Body>;
  /** Parameters that it does not declare are refused. */
  query?: StandardSchemaV1<unknown, Query>;
  /** For the API's reference. */
  summary?: string;
  /** For the API's reference: a success's body. */
  response?: StandardSchemaV1;
  /** For the API's reference: the status that the handler or the upstream gives a success. */
  responseStatus?: number;
  /** For the API's reference: the errors that the handler or the upstream gives, by code. */
  errors?: Record<string, { status: number; description: string }>;
  /** A request body, for the API's reference, the playground and the `curl` line of a first start. */
  example?: unknown;
  /** The value by which two bodies are compared. */
  fingerprint?(body: Body): unknown;
  /** A natural key: the route succeeds once per customer and value, for good. */
  once?(ctx: Context<Body, Query>): string | number;
  /** Answers 202, and runs the work in the background. */
  job?: JobConfig;
  /** Runs before new work, but not before a replay. It may read `records` and `fail`. */
  check?(ctx: Context<Body, Query>): unknown;
  /** No credential, idempotency key, price or limit. */
  public?: boolean;
}

export interface PlanConfig {
  /** Default `prepaid`. A `postpaid` balance may go below zero. */
  billing?: "prepaid" | "postpaid";
  /** Whether the API's public reference names this plan and shows its limits. Default false. */
  listed?: boolean;
  /** A new customer's starting balance. */
  grant?: number;
  /** Credit for each UTC month, which expires with it. */
  allowance?: number;
  /** The most that a UTC month's charges and the open reservations may come to. The allowance counts towards it. */
  spendLimit?: number;
  /** The charge that takes a balance below this sends the event `balance.low`. */
  lowBalance?: number;
  /** Calls per window (default `1m`), and with `burst` per second. With `counts`, metered quantities. */
  pools?: Record<string, { limit: number; burst?: number; window?: Duration; counts?: string[] }>;
  quotas?: Record<string, number | { limit: number; per?: "month"; counts?: string[] }>;
  /** The most operations that a customer may have running, jobs aside. */
  concurrency?: number;
}

/** Who an existing credential belongs to. */
export interface Identity {
  /** Your own ID for the customer, which becomes its `external_id`. */
  customer: string | number;
  name?: string | null;
  plan?: string | null;
  /** Gives each of a customer's users idempotency keys of their own. */
  user?: string | number | null;
}

export interface PortalConfig {
  /** By default the API's name. */
  title?: string;
  /** An image's URL, its path on this host, or a `data:image/` URL. */
  logo?: string;
  /** Of buttons and links, such as `#3b3fd8`. It is darkened or lightened as far as reading it takes. */
  color?: string;
  /** Where a customer buys credit. `{customer_id}` and `{external_id}` in it are filled in. */
  topUpUrl?: string;
}

export interface ApiConfig {
  name: string;
  /** Default `/api/<name>`. */
  mount?: string;
  contract?: ContractName | ({ extends: ContractName } & ContractChanges);
  /** Serves the routes that have no handler. With `urls`, calls are spread over those that are up. */
  upstream?: string | UpstreamConfig;
  plans?: Record<string, PlanConfig>;
  /** By `"METHOD /path/:param/*"`. Without any, everything is forwarded. */
  routes?: Record<string, RouteConfig>;
  timeout?: Duration;
  maxBody?: Size;
  /** The most JSON values or form fields in a body that your code reads. Default 200,000. */
  maxValues?: number;
  /**
   * Uses existing credentials in place of Oncegate's API keys: a function, or a URL that answers the same JSON.
   * The URL gets the `headers` named, by default `Authorization` and `X-API-Key`.
   */
  authenticate?:
    | string
    | { url: string; headers?: string[] }
    | ((request: Request) => Awaitable<Identity | null | undefined>);
  /** Paths of ready-made customer routes. */
  builtins?: Partial<Record<"jobs" | "account" | "webhooks" | "requests" | "usage", string | false>>;
  /** Serves the customers' portal at `/portal/<name>`. */
  portal?: boolean | PortalConfig;
  /** How prices are shown. */
  unit?: "credits" | { currency: string; decimals: number };
  /** Origins whose pages may call the API, or `*`. */
  cors?: string | string[];
}

export interface OncegateConfig {
  apis: ApiConfig[];
  jobs?: {
    concurrency?: number;
    /** The most that the requests of one customer's unfinished jobs may take in the store. */
    maxQueued?: Size;
  };
  retention?: { requests?: Duration };
  webhooks?: { backoff?: Duration[]; allowHosts?: string[] };
  /** Where to send what joins or leaves "Needs attention". With a `secret` (`whsec_` and base64), it is signed. */
  alerts?: { url: string; secret?: string };
  /** False turns the public reference pages off, and leaves `/reference` to the APIs. */
  reference?: boolean;
  /** The origin that customers call, for links. By default each request's own. */
  publicUrl?: string;
  /** How many proxies stand in front; `true` is one. */
  trustProxy?: boolean | number;
  /** Whether a first start makes a trial customer for each API, and prints a `curl` line with its API key. */
  trial?: boolean;
}

/** Only adds types. */
export const defineConfig = (config: OncegateConfig): OncegateConfig => config;

/** Only adds types: `ctx.body` and `ctx.query` get those of the route's schemas. */
export const defineRoute = <Body = AnyBody, Query = AnyQuery>(route: RouteConfig<Body, Query>): RouteConfig =>
  route as unknown as RouteConfig;
