import { createHash } from "node:crypto";
import type { Context } from "oncegate";
import { z } from "zod";

/** The part of a context that does not depend on the route's schemas. */
export type AnyContext = Context<unknown, unknown>;

/** Made from the operation ID, so that every attempt at one operation writes the same records. */
export const recordId = (prefix: string, { operationId }: AnyContext, index?: number) =>
  `${operationId.replace(/^op/, prefix)}${index === undefined ? "" : `_${index}`}`;

/** The customer's own record, by default the one that the path names, or a 404. */
export async function find<Value>(ctx: AnyContext, collection: string, id = ctx.params.id ?? ""): Promise<Value> {
  const record = await ctx.records.get<Value>(collection, id);
  return record ?? ctx.fail(404, "not_found", `There is nothing with this ID among your ${collection}.`);
}

export const text = (maxLength: number) => z.string().trim().min(1).max(maxLength);

/** Takes any letter case, and names the supported values when it refuses one. */
export function oneOf<const Values extends readonly string[]>(values: Values) {
  const match = (given: unknown) =>
    values.find((value) => typeof given === "string" && value.toLowerCase() === given.trim().toLowerCase()) ?? given;
  return z.preprocess(match, z.enum(values, `Supported values: ${values.join(", ")}`));
}

/** Many languages' clients send `null` for a member that was not set. */
export function ignoringNulls<Schema extends z.ZodType>(schema: Schema) {
  const present = (body: object) => Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null));
  return z.preprocess(
    (body) => (body && Object.getPrototypeOf(body) === Object.prototype ? present(body) : body),
    schema,
  );
}

export const isoDate = z.iso.date("Expected a date such as 2026-07-15");

export const pageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(500).default(50),
  cursor: z.string().optional(),
});

export const pageOf = (item: z.ZodType) =>
  z.object({ data: z.array(item), has_more: z.boolean(), next_cursor: z.string().nullable() });

export const SAMPLE_NOTE = "This is a sample calculation from your input alone. Do not base a decision on it.";

/** Stands in for a measurement: from 0 to 1, and always the same for the same input. */
export const sampleReading = (...input: unknown[]) =>
  createHash("sha256").update(JSON.stringify(input)).digest().readUInt32BE() / 2 ** 32;

export const round = (value: number, digits = 2) => Number(value.toFixed(digits));
export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
