import type { ReactNode } from "react";
import { Dot } from "./badge";
import { cx } from "./cx";
import type { Instant } from "./format";
import type { Tone } from "./tones";
import { None, Time } from "./values";

/** Names and values. An `undefined` or `false` value leaves its line out, and `null` shows a dash. */
export function KeyValues({ items }: { items: Record<string, ReactNode> }) {
  return (
    <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] gap-x-5 gap-y-2">
      {Object.entries(items)
        .filter(([, value]) => value !== undefined && value !== false)
        .map(([name, value]) => (
          <div key={name} className="col-span-2 grid grid-cols-subgrid items-baseline">
            <dt className="wrap-anywhere text-muted">{name}</dt>
            <dd className="wrap-anywhere">{value ?? <None />}</dd>
          </div>
        ))}
    </dl>
  );
}

export const Timeline = ({ label, children }: { label: string; children: ReactNode }) => (
  <ol aria-label={label}>{children}</ol>
);

interface TimelineItemProps {
  title: ReactNode;
  tone?: Tone;
  at?: Instant | null;
  /** The one that the page is about. */
  current?: boolean;
  children?: ReactNode;
}

export function TimelineItem({ title, tone = "neutral", at, current, children }: TimelineItemProps) {
  return (
    <li aria-current={current || undefined} className="group relative pb-4 pl-6 last:pb-0">
      <span className="absolute top-3 -bottom-2 left-1 w-0.5 bg-line group-last:hidden" />
      <Dot
        tone={tone}
        className={cx("absolute top-1.25 left-0 size-2.5 ring-3 ring-surface", current && "ring-line-strong")}
      />
      <div className="flex items-start justify-between gap-3">
        <div className="wrap-anywhere flex min-w-0 flex-wrap items-center gap-x-2 gap-y-1 font-medium">{title}</div>
        {at ? (
          <span className="text-muted">
            <Time at={at} />
          </span>
        ) : null}
      </div>
      {children && <div className="wrap-anywhere mt-1 grid grid-cols-1 gap-2 text-muted">{children}</div>}
    </li>
  );
}
