import { z } from "zod";
import { isUnder, portalAt, reservedPaths } from "../http/paths.ts";
import { apiSchema } from "./api.ts";
import { duration, httpUrl, sizeBetween } from "./fields.ts";

/** Something that whoever runs Oncegate must put right. It is shown as it is, without a stack trace. */
export class SetupError extends Error {}

const alertsSchema = z.strictObject({
  url: httpUrl,
  secret: z
    .string()
    .trim()
    .transform((secret) => secret.replace(/^whsec_/, ""))
    .pipe(z.base64('Expected "whsec_" and then base64, as from: openssl rand -base64 32').min(1, "Must not be empty"))
    .transform((secret) => `whsec_${secret}`)
    .optional(),
});

const configSchema = z
  .strictObject({
    apis: z.array(apiSchema).min(1, "Give at least one API"),
    jobs: z
      .strictObject({
        concurrency: z.int().min(0).max(1000).default(16),
        maxQueued: sizeBetween(0, 2 ** 50).prefault("1GB"),
      })
      .prefault({}),
    retention: z.strictObject({ requests: duration.prefault("30d") }).prefault({}),
    webhooks: z
      .strictObject({
        backoff: z.array(duration).max(100).prefault(["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"]),
        allowHosts: z.array(z.string().trim().toLowerCase()).default([]),
      })
      .prefault({}),
    alerts: alertsSchema.optional(),
    reference: z.boolean().default(true),
    publicUrl: httpUrl.transform((url) => new URL(url).origin).optional(),
    trustProxy: z.union([z.boolean(), z.int().min(0)]).default(false),
    trial: z.boolean().default(false),
  })
  .transform(({ apis, jobs, retention, webhooks, alerts, reference, publicUrl, trustProxy, trial }, ctx) => {
    for (const option of ["name", "mount"] as const) {
      for (const [i, api] of apis.entries()) {
        if (apis.findIndex((other) => other[option] === api[option]) === i) continue;
        ctx.addIssue({ code: "custom", path: ["apis", i, option], message: `An earlier API has the same ${option}` });
      }
    }
    const reserved = reservedPaths(reference);
    for (const [i, { mount }] of apis.entries()) {
      const refuse = (message: string) => ctx.addIssue({ code: "custom", path: ["apis", i, "mount"], message });
      const owner = portalAt(apis, mount);
      if (owner) refuse(`The portal of ${owner.name} is served there`);
      if (reserved.some((path) => isUnder(mount, path))) refuse(`These paths are reserved: ${reserved.join(", ")}`);
    }
    return {
      apis,
      jobs,
      retention: { requestsMs: retention.requests },
      webhooks: { backoffMs: webhooks.backoff, allowHosts: webhooks.allowHosts },
      alerts: alerts ?? null,
      reference,
      publicUrl: publicUrl ?? null,
      trustedProxies: Number(trustProxy),
      trial,
      /** Of the files that it was loaded from, if a server loaded it. */
      digest: null as string | null,
    };
  });

/** The user's config, checked, with its defaults filled in and its units worked out. */
export type Config = z.output<typeof configSchema>;

/** `place` names where a mistake is, in the words of `source`. */
export function resolveConfig(input: unknown, source = "The config", place = z.core.toDotPath): Config {
  const result = configSchema.safeParse(input);
  if (result.success) return result.data;
  const lines = result.error.issues.map((issue) => {
    const message = issue.code === "invalid_key" ? (issue.issues[0]?.message ?? issue.message) : issue.message;
    return `  ${place(issue.path) || "the default export"}: ${message}`;
  });
  throw new SetupError(`${source} has ${lines.length === 1 ? "a mistake" : "mistakes"}:\n${lines.join("\n")}`);
}
