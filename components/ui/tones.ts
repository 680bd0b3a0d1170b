import type { JobStatus, OperationState, Outcome } from "@/lib/ops/vocabulary";

/** Classes are spelt out, since Tailwind finds them by reading the source. */
export const TONES = {
  neutral: { text: "text-neutral", soft: "bg-neutral-soft", mark: "bg-neutral-mark" },
  good: { text: "text-good", soft: "bg-good-soft", mark: "bg-good-mark" },
  info: { text: "text-info", soft: "bg-info-soft", mark: "bg-info-mark" },
  busy: { text: "text-busy", soft: "bg-busy-soft", mark: "bg-busy-mark" },
  warn: { text: "text-warn", soft: "bg-warn-soft", mark: "bg-warn-mark" },
  clash: { text: "text-clash", soft: "bg-clash-soft", mark: "bg-clash-mark" },
  unsure: { text: "text-unsure", soft: "bg-unsure-soft", mark: "bg-unsure-mark" },
  bad: { text: "text-bad", soft: "bg-bad-soft", mark: "bg-bad-mark" },
} as const;
export type Tone = keyof typeof TONES;

export const OUTCOME_TONES: Record<Outcome, Tone> = {
  executed: "good",
  cut: "neutral",
  replayed: "info",
  conflict: "clash",
  in_progress: "busy",
  outcome_unknown: "unsure",
  rate_limited: "warn",
  rejected: "neutral",
  error: "bad",
};

export const STATE_TONES: Record<OperationState, Tone> = {
  running: "busy",
  completed: "good",
  failed: "bad",
  held: "unsure",
  retryable: "warn",
  released: "neutral",
};

export const JOB_TONES: Record<JobStatus, Tone> = {
  queued: "warn",
  running: "busy",
  completed: "good",
  failed: "bad",
  cancelled: "neutral",
};
