import { isBound, isUnfinished } from "../operations/states.ts";
import { ADVICE } from "./advice.ts";
import { cutInWords } from "./cuts.ts";
import { chargeOf, type Explanation, type Facts, type Standing } from "./facts.ts";
import { standingOfJob } from "./job.ts";
import { keyEnding, keyEndingInWords } from "./key.ts";
import { moneyInWords } from "./money.ts";
import { standingOfOperation } from "./operation.ts";
import { recoveryInWords } from "./recovery.ts";
import { unclaimedInWords } from "./takeovers.ts";
import { sentences, when } from "./words.ts";

export interface Story extends Explanation, Standing {
  /** The end of `cause`: what is worth saying even to a caller who got the operation's answer. */
  remarks: string;
}

/** Each gives a sentence about the operation where it has something to say, whatever state that is in. */
const REMARKS: ((facts: Facts) => string | false | null | undefined)[] = [
  cutInWords,
  recoveryInWords,
  unclaimedInWords,
  keyEndingInWords,
];

/**
 * What became of an operation, what it cost, and what that leaves its customer to do. A request, an idempotency key, a
 * job and a conflict are all explained from this, so that they cannot disagree.
 */
export function storyOf(facts: Facts): Story {
  const standing = standingOf(facts);
  const remarks = sentences(...REMARKS.map((remark) => remark(facts)));
  return { ...standing, cause: sentences(standing.cause, remarks), remarks, money: moneyInWords(facts) };
}

function standingOf(facts: Facts): Standing {
  const { operation, job, now } = facts;
  if (job) return standingOfJob(job, facts);
  if (operation && (isBound(operation, now) || isUnfinished(operation))) return standingOfOperation(operation, facts);

  // The sweeper may delete the operation at any moment now, so the story goes by what is kept for good.
  const charge = chargeOf(facts);
  if (charge) {
    const cause = `The work succeeded ${when(charge.createdAt)}.`;
    return { work: "done", verdict: "Succeeded", cause, advice: ADVICE.notAgain };
  }
  const advice =
    keyEnding(facts) === "taken_over" ? "The later request's answer is the one that counts." : ADVICE.check;
  return { work: "unknown", verdict: "Ended", cause: "", advice };
}
