import { z } from "zod";
import { headerMap, httpUrl, isString } from "./fields.ts";

export type UpstreamConfig = ({ url: string; urls?: never } | { urls: string[]; url?: never }) & {
  /** A path under each URL that is asked every second. A target gets calls only while it answers below 400. */
  health?: string;
  /** Sent with every call and probe. */
  headers?: Record<string, string>;
  /** Sends the caller's `Host` in place of the target's own. */
  preserveHost?: boolean;
};

const target = httpUrl.refine(
  (url) => !/[?#]|\/\/[^/]*@/.test(url),
  "Leave out the query, and put credentials in headers",
);
const sameSpelling = (url: string) => URL.parse(url)?.href.replace(/\/+$/, "");

export const upstreamSchema = z.preprocess(
  (value) => (isString(value) ? { url: value } : value),
  z
    .strictObject({
      url: target.optional(),
      urls: z
        .array(target)
        .min(1)
        .refine((urls) => new Set(urls.map(sameSpelling)).size === urls.length, "Give each URL once")
        .optional(),
      health: z
        .string()
        .regex(/^\/[!-~]*$/, 'Must be a path, such as "/healthz"')
        .optional(),
      headers: headerMap.default({}),
      preserveHost: z.boolean().default(false),
    })
    .refine(({ url, urls }) => (url === undefined) !== (urls === undefined), "Give either url or urls")
    .transform(({ url, urls = [], ...rest }) => ({ ...rest, urls: url ? [url] : urls })),
);
