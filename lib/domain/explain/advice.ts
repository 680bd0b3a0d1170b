import type { Standing } from "./facts.ts";

/** What a customer can be told to do about an operation. Following it must never repeat the work or its charge. */
export const ADVICE = {
  nothing: "There is nothing more to do.",
  retry: "Send the same request again, with the same idempotency key.",
  wait: "Wait a little. Send the same request again, with the same idempotency key.",
  waitForAnswer: "Wait for its answer.",
  keepKey: "Keep the idempotency key, and do not send the request under a new one. Retry once the key is resolved.",
  replay: "The same request with the same idempotency key gets that answer. It will not run or be charged again.",
  newKey: "To try again, send the request with a new idempotency key.",
  notAgain: "Do not send it again: the work was done.",
  noAnswerKept:
    "Its answer cannot be had again. A new idempotency key gets a new one, but runs and charges the work again.",
  check: "Check whether it took effect before sending it again.",
  poll: "Poll the job for its result.",
};

/** For a conflict, by what became of the call that used the key first, and whether that has or may have a charge. */
export function onANewKey(work: Standing["work"], costs: boolean): string {
  if (work === "failed")
    return "The first call did not succeed, so this request can be sent with a new idempotency key.";
  const harm = {
    done: `that would run the work again${costs ? ", and charge for it again" : ""}`,
    unfinished: `that would run the work a second time${costs ? ", and charge for both" : ""}`,
    unknown: "the first call may have taken effect, so the work could run twice",
  }[work];
  return `If this was meant as a retry, do not give it a new idempotency key: ${harm}. Only different work needs a new key.`;
}
