import type { OpsOutput } from "@/components/ops";
import { humanize, OUTCOME_TONES, type Tone } from "@/components/ui";
import { OUTCOMES } from "@/lib/ops/vocabulary";

type Counts = Pick<OpsOutput<"GET /traffic">, "outcomes" | "failed">;

interface Share {
  label: string;
  tone: Tone;
  of(counts: Counts): number;
  /** The filters that list these calls. */
  rows: Record<string, string>;
}

/** Calls by outcome. Work that answered with a 5xx was executed too, but must not look like a success. */
export const SHARES = OUTCOMES.flatMap((outcome): Share[] => {
  const share = { label: humanize(outcome), tone: OUTCOME_TONES[outcome] };
  if (outcome !== "executed") return [{ ...share, of: ({ outcomes }) => outcomes[outcome], rows: { outcome } }];
  return [
    {
      ...share,
      of: ({ outcomes, failed }) => outcomes.executed - failed.executed,
      rows: { outcome, status: "2xx,3xx,4xx" },
    },
    {
      label: "Executed, with a 5xx",
      tone: "bad",
      of: ({ failed }) => failed.executed,
      rows: { outcome, status: "5xx" },
    },
  ];
});

export const failuresOf = ({ failed }: Counts) => Object.values(failed).reduce((sum, calls) => sum + calls, 0);
