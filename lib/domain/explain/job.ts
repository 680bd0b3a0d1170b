import { obstacleOf } from "../jobs/waiting.ts";
import { ADVICE } from "./advice.ts";
import type { Facts, Standing } from "./facts.ts";
import { asSentence, counted, sentences, when } from "./words.ts";

/** A job's error is the one that its customer polls, so every reader may have it. */
export function standingOfJob(job: NonNullable<Facts["job"]>, { now }: Facts): Standing {
  const { id, status, attempts, error, finishedAt } = job;
  const ended = when(finishedAt ?? now);
  const reason = error && asSentence(error.message);
  switch (status) {
    case "queued": {
      if (obstacleOf(job) === "paused") {
        const cause = `The job, ${id}, waits because its route is paused.`;
        return { work: "unfinished", verdict: "Waiting", cause, advice: "It runs once the pause is lifted." };
      }
      if (obstacleOf(job) === "customer_disabled") {
        const cause = `The job, ${id}, waits because the account is disabled.`;
        const advice = "It runs once the account is enabled again, unless it is cancelled first.";
        return { work: "unfinished", verdict: "Waiting", cause, advice };
      }
      const waiting = attempts > 0 ? `waits for another attempt after ${counted(attempts, "failure")}` : "is queued";
      const cause = sentences(`The job, ${id}, ${waiting}.`, reason);
      return { work: "unfinished", verdict: "Queued", cause, advice: ADVICE.poll };
    }
    case "running": {
      const cause = `The job, ${id}, is running, on attempt ${attempts}.`;
      return { work: "unfinished", verdict: "Running", cause, advice: ADVICE.poll };
    }
    case "completed": {
      const cause = `The job, ${id}, completed ${ended}${attempts > 1 ? `, at attempt ${attempts}` : ""}.`;
      return { work: "done", verdict: "Completed", cause, advice: ADVICE.poll };
    }
    case "failed": {
      const cause = sentences(`The job, ${id}, failed ${ended}, after ${counted(attempts, "attempt")}.`, reason);
      return { work: "failed", verdict: "Failed", cause, advice: ADVICE.newKey };
    }
    case "cancelled": {
      const cause = `The job, ${id}, was cancelled ${ended}${attempts > 0 ? "" : ", before it started"}.`;
      return { work: "failed", verdict: "Cancelled", cause, advice: ADVICE.newKey };
    }
  }
}
