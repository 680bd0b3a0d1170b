import type { MeterTerms } from "../../../db/tables/metering.ts";
import { setMember } from "../../base/http/json-text.ts";
import type { MeteredRequest } from "../../base/meter/types.ts";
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

/** A JSON body with some members set. As Latin-1, every other byte stays as it is. */
export function withMembers(body: Buffer, members: Record<string, unknown>): Buffer {
  let text = body.toString("latin1");
  for (const [name, value] of Object.entries(members)) {
    text = setMember(text, name, Buffer.from(JSON.stringify(value)).toString("latin1"));
  }
  return Buffer.from(text, "latin1");
}
