import Link from "next/link";
import type { ReactNode } from "react";
import { Dot } from "./badge";
import { cx } from "./cx";
import { formatCount } from "./format";
import { TONES, type Tone } from "./tones";

/** A row of Stats, ruled like a ledger. Where six do not fit, they break evenly. */
export function Stats({ children }: { children: ReactNode }) {
  return (
    <div className="overflow-clip rounded-lg border bg-surface">
      <div className="-mr-px -mb-px flex flex-wrap sm:max-xl:has-[>:nth-child(6)]:*:basis-1/3! xl:has-[>:nth-child(7)]:*:basis-28!">
        {children}
      </div>
    </div>
  );
}

interface StatProps {
  label: string;
  value: ReactNode;
  hint?: ReactNode;
  tone?: Tone;
  /** The rows behind the figure. */
  href?: string;
}

export function Stat({ label, value, hint, tone, href }: StatProps) {
  const cell = "min-w-fit flex-1 basis-26 border-r border-b px-4 py-3 has-[>:nth-child(3)]:basis-36";
  const content = (
    <>
      <div className="eyebrow flex items-center gap-1.5">
        {tone && <Dot tone={tone} />}
        {label}
      </div>
      <div className="wrap-anywhere mt-1 font-medium text-xl tabular-nums tracking-tight sm:text-2xl">
        {typeof value === "number" ? formatCount(value) : value}
      </div>
      {hint && <div className="mt-0.5 w-0 min-w-full text-muted text-xs">{hint}</div>}
    </>
  );
  if (!href) return <div className={cell}>{content}</div>;
  return (
    <Link href={href} prefetch={false} className={cx(cell, "-outline-offset-2 hover:bg-sunken")}>
      {content}
    </Link>
  );
}

interface MeterProps {
  label: string;
  value: number;
  max: number;
  /** By default it warns as it fills, which suits a limit and not progress. */
  tone?: Tone;
  /** Beside the bar. By default "3 / 10". */
  text?: ReactNode;
}

export function Meter({ label, value, max, tone, text = `${formatCount(value)} / ${formatCount(max)}` }: MeterProps) {
  const share = max > 0 ? Math.min(1, value / max) : 1;
  const { mark } = TONES[tone ?? (share >= 1 ? "bad" : share >= 0.8 ? "warn" : "good")];
  return (
    <span className="flex items-center gap-2.5">
      <span
        role="progressbar"
        aria-label={label}
        aria-valuenow={Math.min(value, max)}
        aria-valuemax={max}
        className="h-1.5 min-w-12 flex-1 overflow-clip rounded-full bg-line"
      >
        <span className={cx("block h-full", value > 0 && "min-w-1", mark)} style={{ width: `${share * 100}%` }} />
      </span>
      {text && <span className="min-w-20 whitespace-nowrap text-right tabular-nums">{text}</span>}
    </span>
  );
}
