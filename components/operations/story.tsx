"use client";

import { CopyButton, cx, IdLink, TONES, type Tone, useSite } from "@/components/ui";

const PIECES = /`([^`]+)`|\b((?:req|job)_[0-9A-Z]{26})\b/g;

/** An explanation names fields and pools in backticks, and requests and jobs by their IDs. */
export function Prose({ text }: { text: string }) {
  // `split` puts the two groups after each piece of plain text.
  return text.split(PIECES).map((piece, i) => {
    if (!piece || i % 3 === 0) return piece;
    return i % 3 === 2 ? (
      <span key={i} className="underline decoration-accent/35 underline-offset-2">
        <IdLink id={piece} />
      </span>
    ) : (
      <code key={i} className="rounded bg-sunken px-1 py-0.5">
        {piece}
      </code>
    );
  });
}

interface StoryProps {
  of: { explanation: string; explanation_parts: Record<"verdict" | "cause" | "money" | "advice", string> };
  tone: Tone;
}

/** What a reader came for: what happened and why, whether it was charged, and what the customer should do. */
export function Story({ of: told, tone: name }: StoryProps) {
  const { verdict, cause, money, advice } = told.explanation_parts;
  const tone = TONES[name];
  const isCustomer = useSite().reader === "customer";
  const next = isCustomer ? "What should you do?" : "What should the customer do?";
  return (
    <section aria-label="What happened" className="flex overflow-clip rounded-lg border bg-surface">
      <div className={cx("w-1 shrink-0", tone.mark)} />
      <div className="wrap-anywhere grid min-w-0 flex-1 grid-cols-1 gap-3 p-4 md:p-5">
        <div className="flex flex-wrap items-center justify-between gap-2">
          <h2 className={cx("font-semibold text-lg tracking-tight", tone.text)}>{verdict}</h2>
          <CopyButton variant={isCustomer ? "secondary" : "primary"} text={told.explanation}>
            {isCustomer ? "Copy" : "Copy as reply"}
          </CopyButton>
        </div>
        <p className="max-w-3xl text-base leading-relaxed">
          <Prose text={cause} />
        </p>
        <dl className="grid grid-cols-1 gap-x-8 gap-y-3 border-t pt-3 md:grid-cols-2">
          {Object.entries({ "Was it charged?": money, [next]: advice }).map(([question, text]) => (
            <div key={question}>
              <dt className="eyebrow">{question}</dt>
              <dd className="mt-0.5">
                <Prose text={text} />
              </dd>
            </div>
          ))}
        </dl>
      </div>
    </section>
  );
}
