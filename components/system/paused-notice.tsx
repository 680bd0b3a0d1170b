"use client";

import Link from "next/link";
import { useOps } from "@/components/ops";
import { Callout, pagePath } from "@/components/ui";
import { pausedPart } from "./pauses";

/** On every page, so that nobody forgets a pause or wonders about its 503s. */
export function PausedNotice() {
  const pauses = useOps("GET /pauses").data?.data ?? [];
  if (pauses.length === 0) return null;
  return (
    <div className="mb-5">
      <Callout tone="warn" title="New work is paused">
        {[...new Set(pauses.map(pausedPart))].join("; ")}.{" "}
        <Link href={pagePath("system")} prefetch={false} className="link">
          See the pauses
        </Link>
      </Callout>
    </div>
  );
}
