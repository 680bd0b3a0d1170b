import { z } from "zod";
import { DAY } from "../util/time.ts";
import { formatDuration, formatSize, MIB, parseDuration, parseSize } from "../util/units.ts";

function quantity(parse: (text: string) => number | undefined, format: (value: number) => string, example: string) {
  const error = `Expected ${example}`;
  return (min: number, max: number) =>
    z
      .string({ error })
      .transform(parse)
      .pipe(
        z
          .number({ error })
          .min(min, `Must be at least ${format(min)}`)
          .max(max, `Must be at most ${format(max)}`),
      );
}

export const durationBetween = quantity(parseDuration, formatDuration, 'a duration such as "500ms", "30s" or "24h"');
export const duration = durationBetween(0, 3650 * DAY);
/** Timeouts become timers, which cannot count past 24 days. */
export const timeout = durationBetween(1, 7 * DAY);
export const sizeBetween = quantity(parseSize, formatSize, 'a size such as "512KB" or "10MB"');
export const bodySize = sizeBetween(0, 256 * MIB);

export const amount = z.int().min(0);

/** Names go into headers, URLs and metrics as they are. */
export const name = z
  .string()
  .regex(/^[a-z0-9][\w.-]{0,63}$/i, "Use up to 64 letters, digits, dots, hyphens and underscores");

export const httpUrl = z.url({ protocol: /^https?$/, error: "Expected a URL that starts with http:// or https://" });

/** As a browser sends it. An app's shell has a scheme of its own, as in `capacitor://localhost`. */
export const origin = z
  .string()
  .refine((text) => URL.parse(text)?.host, 'Expected an origin such as "https://app.example.com", or "*"')
  .transform((text) => {
    const { protocol, host } = new URL(text);
    return `${protocol}//${host}`;
  });

export const path = z
  .string()
  .regex(/^(\/[\w.~-]+)*\/?$/, 'Expected a path such as "/v1/jobs"')
  .min(1)
  .transform((text) => text.replace(/\/$/, ""));

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
export const HEADER_VALUE = /^[\t -~]*$/;

export const headerName = z.string().regex(HEADER_NAME, "Not a valid header name").toLowerCase();

export const headerMap = z.record(headerName, z.string().regex(HEADER_VALUE, "Not a valid header value"));

export const callable = <Fn>() => z.custom<Fn>((value) => typeof value === "function", "Expected a function");

/**
 * One of two schemas, chosen by the value's kind. A union would say only that neither fits, where this says what is
 * wrong with the one that was meant.
 */
export function either<A extends z.ZodType, B extends z.ZodType>(isFirst: (value: unknown) => boolean, a: A, b: B) {
  return z.unknown().transform((value, ctx): z.output<A> | z.output<B> => {
    const result = (isFirst(value) ? a : b).safeParse(value);
    for (const { message, path } of result.error?.issues ?? []) ctx.addIssue({ code: "custom", message, path });
    return result.success ? result.data : z.NEVER;
  });
}

export const isString = (value: unknown) => typeof value === "string";
export const isFunction = (value: unknown) => typeof value === "function";
