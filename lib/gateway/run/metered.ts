import type { MeterTerms } from "../../../db/tables/metering.ts";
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
export async function askingForUsage({ runtime, request: { ticket }, input }: Work, members: Record<string, unknown>) {
  const body = await runtime.bodyThread.performSurely(ticket, "withMembers", { bytes: input.plain, members });
  ticket.hold("request_memory", body.length);
  return asBuffer(body);
}
