import { randomUUID } from "node:crypto";
import { type BufferedAnswer, isJsonType, isSuccess, mediaType } from "../base/http/message.ts";
import { disownBytes } from "../base/http/validators.ts";
import { asBuffer } from "../base/util/bytes.ts";
import { isPriced } from "../domain/pricing/quote.ts";
import type { CallWork } from "./work.ts";

/**
 * Where the contract shows a call's charge in its JSON answer, this finds the place, which may take long. It gives the
 * way to fill that in, so that nothing is left to wait for between the commit and the answer.
 */
export function findChargeField({ runtime, call, route }: CallWork, answer: BufferedAnswer) {
  const { chargeField } = call.api.contract.replay;
  const { status, body: bytes } = answer;
  if (chargeField === null || !isPriced(route) || !call.caller || !isJsonType(mediaType(answer.headers))) return null;
  // A range, or no body at all, describes the backend's bytes.
  if (!isSuccess(status) || status === 206 || bytes.length === 0) return null;

  const mark = randomUUID();
  const marking = runtime.bodyThread.performSurely(call.ticket, "withMembers", {
    bytes,
    members: { [chargeField]: mark },
  });
  return marking.then(asBuffer).then((marked) => (): BufferedAnswer => {
    const headers = { ...answer.headers };
    disownBytes(headers);
    const at = marked.lastIndexOf(`"${mark}"`);
    const pieces = [marked.subarray(0, at), Buffer.from(`${call.charged}`), marked.subarray(at + mark.length + 2)];
    return { status, headers, body: at < 0 ? bytes : Buffer.concat(pieces) };
  });
}

/** Both at once, for an answer whose charge is known. */
export const withChargeField = (work: CallWork, answer: BufferedAnswer) =>
  findChargeField(work, answer)?.then((fillIn) => fillIn()) ?? answer;
