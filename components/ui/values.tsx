"use client";

import Link from "next/link";
import { type ReactNode, useEffect, useState } from "react";
import { CopyButton } from "./copy";
import { formatRelative, formatTime, formatUtc, type Instant } from "./format";
import { useSite } from "./site";

/** Stands where there is no value. */
export const None = () => <span className="text-muted">–</span>;

/** IDs made close together share their start, so the end is what tells them apart. */
export const shortId = (id: string) => id.replace(/^([a-z]+_)\w{18}(\w{8})$/, "$1…$2");

interface IdLinkProps {
  id: string | null | undefined;
  /** The whole ID and a copy button, where a table's cell would have the short form. */
  full?: boolean;
  /** Shown in place of the ID: a customer's name, say. */
  children?: ReactNode;
}

/** An ID, linked to its page by its prefix. */
export function IdLink({ id, full, children }: IdLinkProps) {
  const { pathOfId } = useSite();
  if (!id) return <None />;
  const href = pathOfId(id);
  const text = children ?? <code className={full ? "break-all" : "whitespace-nowrap"}>{full ? id : shortId(id)}</code>;
  const shown = href ? (
    <Link href={href} prefetch={false} title={id} className="text-accent underline-offset-2 hover:underline">
      {text}
    </Link>
  ) : (
    <span title={id}>{text}</span>
  );
  if (!full) return shown;
  return (
    <span className="inline-flex max-w-full items-center gap-1">
      {shown}
      <CopyButton text={id} label="Copy ID" className="-my-0.5" />
    </span>
  );
}

/** The time, renewed every second. */
function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

const Relative = ({ at }: { at: Instant }) => formatRelative(at, useNow());

/** Local time, or with `relative` "in 5 min". UTC shows on hover. */
export function Time({ at, relative }: { at: Instant | null | undefined; relative?: boolean }) {
  if (at === null || at === undefined) return <None />;
  return (
    <time dateTime={new Date(at).toISOString()} title={formatUtc(at)} className="whitespace-nowrap tabular-nums">
      {relative ? <Relative at={at} /> : formatTime(at)}
    </time>
  );
}

export const Kbd = ({ children }: { children: ReactNode }) => (
  <kbd className="rounded border bg-sunken px-1 font-sans text-muted text-xs">{children}</kbd>
);
