import type { MeterTerms } from "../../../db/tables/metering.ts";
import type { Members } from "../../base/http/json-text.ts";
import { type Json, membersOf } from "../../base/meter/readers/tokens.ts";
import type { MeteredRequest } from "../../base/meter/types.ts";
import { asBuffer } from "../../base/util/bytes.ts";
import type { Work } from "../work.ts";

/** The body as sent, which is what an upstream gets, and not as the route's schema has changed it. */
export const meteredRequest = ({ request, input: { parsed } }: Work): MeteredRequest => ({
  path: request.path,
  body: parsed.kind === "json" || parsed.kind === "multipart" ? parsed.value : undefined,
  isForm: parsed.kind === "multipart",
});

export function startMetering(work: Work, terms: MeterTerms): MeterTerms {
  const reader = work.route.meter?.reader;
  const asks = work.input.parsed.kind === "json" ? reader?.askForUsage?.(meteredRequest(work)) : undefined;
  work.metered = { terms, reader, asks };
  return terms;
}

/** The body for the upstream, with the members that ask for usage. */
export async function askingForUsage({ runtime, request: { ticket }, input }: Work, members: Members) {
  const body = await runtime.bodyThread.performSurely(ticket, "withMembers", { bytes: input.plain, members });
  ticket.hold("request_memory", body.length);
  return asBuffer(body);
}

/** The same for a handler's body. They are merged with what was sent, which a schema may have stripped. */
export function askHandlerForUsage({ ctx, input }: Work, members: Members): void {
  Object.assign(ctx.body, mergedWith(membersOf(input.parsed.value), members));
}

/** Each of `members`, with whatever else `sent` has in an object of that name. */
function mergedWith(sent: Json, members: Members): Json {
  const entries = Object.entries(members).map(([name, value]) => {
    const before = Array.isArray(sent[name]) ? {} : membersOf(sent[name]);
    return [name, typeof value === "object" ? { ...before, ...mergedWith(before, value) } : value];
  });
  return Object.fromEntries(entries);
}
