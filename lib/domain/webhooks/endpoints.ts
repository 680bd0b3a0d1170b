import { randomBytes } from "node:crypto";
import { z } from "zod";
import type { Endpoint } from "../../../db/tables/index.ts";
import { JOB_EVENTS, WEBHOOK_EVENTS } from "../../../db/vocabulary.ts";
import type { Config } from "../../base/config/resolve.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { iso, isoOrNull } from "../../base/util/time.ts";
import { isPlainlyPrivate } from "./address.ts";

export const MAX_ENDPOINTS = 16;
export const SECRET_PREFIX = "whsec_";

const event = z.enum(WEBHOOK_EVENTS, `Unknown event. Supported: ${WEBHOOK_EVENTS.join(", ")}`);

export const endpointInput = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: "Expected a URL that starts with https:// or http://" })
    .max(2000)
    .describe("Where events are posted. Its address must be public."),
  events: z
    .array(event)
    .min(1, "Name at least one event, or leave this out for those of jobs")
    .max(20)
    .default([...JOB_EVENTS])
    .describe("By default those of jobs."),
});

export const endpointSchema = z.object({
  id: z.string(),
  url: z.string(),
  events: z.array(event),
  created_at: z.iso.datetime(),
  disabled_at: z.iso.datetime().nullable().describe("Set when the receiver answered 410. Nothing is sent to it."),
  overlap_ends_at: z.iso.datetime().nullable().describe("Until when the secret before the last roll signs too."),
});

export const createdEndpointSchema = endpointSchema.extend({
  secret: z.string().describe("Signs every delivery. It is not shown again."),
});

export const newSigningSecret = () => SECRET_PREFIX + randomBytes(32).toString("base64");

export type NewEndpoint = Pick<Endpoint, "id" | "customerId"> & z.output<typeof endpointInput>;

/** Throws if the URL can never receive anything. A name is judged only when it is connected to. */
export function newEndpoint({ webhooks }: Config, given: NewEndpoint, now: number): Endpoint {
  const url = new URL(given.url);
  const refuse = (message: string) => Problem.invalid([{ field: "url", message }]);
  if (url.username || url.password) throw refuse("Leave out the credentials, and check the signature instead");
  if (isPlainlyPrivate(url, webhooks.allowHosts)) throw refuse("Private, loopback and link-local hosts are refused");
  url.hash = "";
  return {
    id: given.id,
    customerId: given.customerId,
    url: url.href,
    events: [...new Set(given.events)],
    secret: newSigningSecret(),
    previous: null,
    createdAt: now,
    disabledAt: null,
  };
}

export const presentEndpoint = (endpoint: Endpoint): z.output<typeof endpointSchema> => ({
  id: endpoint.id,
  url: endpoint.url,
  events: endpoint.events,
  created_at: iso(endpoint.createdAt),
  disabled_at: isoOrNull(endpoint.disabledAt),
  overlap_ends_at: isoOrNull(endpoint.previous?.until ?? null),
});

export const noSuchEndpoint = () => new Problem("not_found", "There is no such webhook endpoint.");

export const tooManyEndpoints = () =>
  new Problem("invalid_state", `An account can have ${MAX_ENDPOINTS} webhook endpoints. Delete one first.`);
