import { z } from "zod";
import { MAX_AMOUNT } from "./util/amounts.ts";

/** An ID, a name or the like, as pasted. */
export const text = z.string().trim().min(1, "Must not be empty").max(255);

export const note = z
  .string()
  .trim()
  .max(1000)
  .nullish()
  .transform((value) => value || null);

export { MAX_AMOUNT };
export const amount = z.int().min(0).max(MAX_AMOUNT);

/** One of some lower-case words, in any letter case. */
export const oneOf = <const Words extends readonly [string, ...string[]]>(words: Words) =>
  z.preprocess(
    (value: Words[number]) => (typeof value === "string" ? value.trim().toLowerCase() : value),
    z.enum(words),
  );

/** A whole number, which in a query comes as text. */
export const integer = () => z.coerce.number<number>({ error: "Expected a whole number" }).int();

/** True or false, which in a query comes as text. */
export const flag = z.union([z.boolean(), z.stringbool()], { error: "Expected true or false" });

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+ -]\d\d:?\d\d)?)?$/i;

/** A time with no zone is UTC. The `+` of a zone arrives as a space if the client did not encode it. */
function parseTime(given: string): number {
  const [, day = "", clock = "00:00", zone = "Z"] = TIME.exec(given.trim()) ?? [];
  return z.iso.date().safeParse(day).success ? Date.parse(`${day}T${clock}${zone.replace(" ", "+")}`) : Number.NaN;
}

/** ISO 8601 in, Unix milliseconds out. */
export const time = z
  .string()
  .transform(parseTime)
  .pipe(z.number({ error: "Expected a time in ISO 8601, such as 2027-01-15T12:00:00Z" }));

/** For outputs. */
export const timestamp = z.iso.datetime();

/** Taken as it is, since white space can be part of one. */
export const idempotencyKey = z.string().min(1, "Must not be empty").max(1024);

export const httpStatus = integer().min(100).max(599);
export const shownOnce = z.string().optional().describe("Shown once, and absent from a replay.");

const STATUS = /^[1-5](\d\d|xx)$/;

/** A filter on HTTP statuses, as ranges. */
export const statuses = text
  .transform((given) => given.toLowerCase().split(/\s*,\s*/))
  .refine(
    (all) => all.every((one) => STATUS.test(one)),
    "Expected a status such as 429, a class such as 5xx, or several with commas",
  )
  .transform((all) =>
    all.map((one): [number, number] => [Number(one.replace("xx", "00")), Number(one.replace("xx", "99"))]),
  )
  .describe("Such as `429`, `5xx` or `4xx,5xx`.");
