import { hopByHop } from "../../base/http/hop-by-hop.ts";
import { type HeaderMap, header } from "../../base/http/message.ts";
import type { Work } from "../work.ts";
import type { Report } from "./run.ts";

/** Only the gateway can know these. A client would be misled by a backend's own. */
const OURS = /^(oncegate-|(date|idempotent-replay(ed)?|original-request|x-credits-charged|[\w-]*should-retry)$)/;

/** Splits the headers of a handler's or an upstream's answer into those for the caller and its report to us. */
export function acceptHeaders(work: Work, given: Partial<HeaderMap>): Report & { headers: HeaderMap } {
  const isHopByHop = hopByHop(given);
  const ownCors = work.call.api.cors !== undefined;
  const headers: HeaderMap = {};
  for (const name in given) {
    const value = given[name];
    if (value === undefined || isHopByHop(name) || OURS.test(name)) continue;
    if (!(ownCors && name.startsWith("access-control-"))) headers[name] = value;
  }
  const charge = header(given, "oncegate-charge");
  const quota = header(given, "oncegate-quota");
  return {
    headers,
    charge: charge === undefined ? null : readCharge(work, charge),
    quota: quota === undefined ? null : readQuota(work, quota),
  };
}

/** The work is done by now, so a report that cannot be read is no reason to fail it. What was reserved applies. */
function unreadable(work: Work, name: string, value: string): null {
  work.runtime.logger.warn({ ...work.ids, value }, `The answer's ${name} header cannot be read, and is ignored`);
  return null;
}

const readCharge = (work: Work, text: string) =>
  /^\d{1,15}(\.0+)?$/.test(text.trim()) ? Number(text) : unreadable(work, "Oncegate-Charge", text);

function readQuota(work: Work, text: string): Record<string, number> | null {
  const amounts: [string, number][] = [];
  for (const item of text.split(/[,;]/).filter((item) => item.trim())) {
    const [, name, amount] = /^\s*([\w.-]+)\s*=\s*([+-]?\d{1,15})\s*$/.exec(item) ?? [];
    if (name) amounts.push([name, Number(amount)]);
    else unreadable(work, "Oncegate-Quota", item);
  }
  return Object.fromEntries(amounts);
}
