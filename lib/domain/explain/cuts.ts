import type { Cutter } from "../../../db/vocabulary.ts";
import { ADVICE } from "./advice.ts";
import type { Account, Facts, RequestFacts } from "./facts.ts";
import { isKeyed } from "./failures.ts";
import type { Story } from "./story.ts";
import { sentences } from "./words.ts";

export const CUT_BY: Record<Cutter, string> = {
  caller: "The caller hung up, or stopped reading, before the answer had ended.",
  backend: "The service behind the gateway broke off, or reported an error, after its answer had begun.",
  silence: "The service behind the gateway fell silent for longer than the route allows, after its answer had begun.",
  stop: "The gateway was being stopped, and could wait no longer for the answer to end.",
  gateway: "The gateway could not record the call's result, and so did not let its answer end as a whole one.",
};

/** A cut request says this itself, since its operation may be gone, or have run again since. */
export const cutInWords = ({ operation, request }: Facts) =>
  operation?.cutBy && request?.outcome !== "cut" && CUT_BY[operation.cutBy];

/** For a request whose answer began as a success, and did not end whole. */
export function cut(facts: RequestFacts, story: Story): Account {
  const { request, operation } = facts;
  const verdict = "Cut short";
  const cause = sentences(`The answer began with status ${request.status}, and was cut short.`, request.error?.message);
  const hasMovedOn = operation && (operation.state !== "completed" || operation.requestId !== request.id);
  if (isKeyed(facts) && (hasMovedOn || !operation))
    return { verdict, cause: sentences(cause, story.cause), advice: story.advice };
  const advice = isKeyed(facts)
    ? ADVICE.noAnswerKept
    : "The rest of it cannot be had. Sending it again is a new call, with a charge of its own.";
  return { verdict, cause: sentences(cause, story.remarks), advice };
}
