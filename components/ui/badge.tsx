import type { ComponentProps } from "react";
import type { JobStatus, OperationState, Outcome } from "@/lib/ops/vocabulary";
import { cx } from "./cx";
import { humanize } from "./format";
import { JOB_TONES, OUTCOME_TONES, STATE_TONES, TONES, type Tone } from "./tones";

export function Badge({ tone = "neutral", className, ...props }: ComponentProps<"span"> & { tone?: Tone }) {
  const shape = "inline-flex h-5 items-center gap-1 whitespace-nowrap rounded px-1.5 font-medium font-sans text-xs";
  return <span className={cx(shape, "[&>svg]:size-3", TONES[tone].text, TONES[tone].soft, className)} {...props} />;
}

export const Dot = ({ tone, className }: { tone: Tone; className?: string }) => (
  <span className={cx("inline-block size-2 shrink-0 rounded-full", TONES[tone].mark, className)} />
);

interface Answered {
  outcome: Outcome;
  status?: number | null;
}

/** Work that ran and answered with a 5xx has failed, so it does not get the colour of a success. */
export const toneOfCall = ({ outcome, status }: Answered): Tone =>
  outcome === "executed" && (status ?? 0) >= 500 ? "bad" : OUTCOME_TONES[outcome];

export const OutcomeBadge = ({ outcome, status }: Answered) => (
  <Badge tone={toneOfCall({ outcome, status })}>{humanize(outcome)}</Badge>
);

export const StateBadge = ({ state }: { state: OperationState }) => (
  <Badge tone={STATE_TONES[state]}>{humanize(state)}</Badge>
);

export const JobStatusBadge = ({ status }: { status: JobStatus }) => (
  <Badge tone={JOB_TONES[status]}>{humanize(status)}</Badge>
);

/** An HTTP status. It has no box, so that the outcome beside it stays the louder of the two. */
export function StatusCode({ status }: { status: number }) {
  return <code className={status >= 500 ? "text-bad" : status >= 400 ? "text-warn" : "text-muted"}>{status}</code>;
}
