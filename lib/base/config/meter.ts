import { z } from "zod";
import { READERS, type ReaderName } from "../meter/readers/index.ts";
import type { Quantities, Rates, Reader } from "../meter/types.ts";
import { callable, either, isFunction, name } from "./fields.ts";
import type { Context } from "./types.ts";

type Pure<Value, Body, Query> = Value | ((ctx: Context<Body, Query>) => Value);

interface MeterOptions<Body, Query> {
  /** What `per` of each quantity costs, in the API's unit. A function must be pure; with no rates, the call is a 400. */
  rates: Pure<Rates | undefined, Body, Query>;
  /** How many of a quantity a rate is for. Default 1. */
  per?: number;
  /** Names what was used, for statements. It must be pure. */
  label?(ctx: Context<Body, Query>): string | undefined;
}

interface OwnMeter<Body, Query> extends MeterOptions<Body, Query> {
  /** The quantities whose cost is reserved. A function must be pure. */
  estimate: Pure<Quantities, Body, Query>;
  /** Gets a JSON answer, or each JSON event or line of a stream. The last report of each quantity wins. */
  read?(value: ReturnType<typeof JSON.parse>): Record<string, number | undefined> | null | undefined;
}

interface LlmMeter<Body, Query> extends MeterOptions<Body, Query> {
  /** Reads `input`, `cached_input`, `cache_write` and `output` from that vendor's format. */
  read: ReaderName;
  /** By default from the body's text and its output cap. */
  estimate?: Pure<Quantities, Body, Query>;
}

/** Without a schema, a body may name its model. Both kinds take the same `ctx`, or TypeScript would infer it for neither. */
type MeterBody<Body> = string extends keyof Body ? Body & { model: string } : Body;

export type MeterConfig<Body = Context["body"], Query = Context["query"]> =
  OwnMeter<MeterBody<Body>, Query> | LlmMeter<MeterBody<Body>, Query>;

const READER_NAMES = Object.keys(READERS) as ReaderName[];

const amounts = either(isFunction, callable<(ctx: Context) => unknown>(), z.record(name, z.number().min(0)));

export const meterSchema = z
  .strictObject({
    rates: amounts,
    per: z.number().positive().default(1),
    estimate: amounts.optional(),
    label: callable<(ctx: Context) => unknown>().optional(),
    read: either(
      isFunction,
      callable<Reader["read"]>(),
      z.enum(READER_NAMES, { error: `Expected a function, or one of ${READER_NAMES.join(", ")}` }),
    ).optional(),
  })
  .refine(({ estimate, read }) => estimate !== undefined || typeof read === "string", {
    path: ["estimate"],
    error: "Give the quantities to reserve, such as { seconds: 600 }",
  })
  .transform(({ read, ...meter }) => {
    const reader: Reader | undefined = typeof read === "string" ? READERS[read] : read && { read };
    return { ...meter, reader, readerName: typeof read === "string" ? read : null };
  });

export type Meter = z.output<typeof meterSchema>;
