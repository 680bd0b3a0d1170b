"use client";

import { useQuery } from "@tanstack/react-query";
import { Callout, Dot } from "@/components/ui";
import type { Health } from "@/lib/ops/health";

const STORES = { sqlite: "SQLite", postgres: "PostgreSQL" };
const COUNTERS = { local: "counters in process", redis: "counters in Redis", fallback: "Redis is down" };

/** This node's health, which it reports even while its store is down. Null if it does not answer. */
function useHealth() {
  const ask = (): Promise<Health | null> =>
    fetch("/api/ops/health")
      .then((response) => response.json())
      .catch(() => null);
  return useQuery({ queryKey: ["health"], queryFn: ask, refetchInterval: 10_000 }).data;
}

export function HealthNote() {
  const health = useHealth();
  if (health === undefined) return null;
  return (
    <p className="ml-auto flex shrink-0 items-center gap-2 pl-2 text-muted text-xs max-sm:hidden">
      <Dot tone={!health?.ok ? "bad" : health.counters === "fallback" ? "warn" : "good"} />
      {health ? `${STORES[health.store]} · ${COUNTERS[health.counters]}` : "No answer"}
    </p>
  );
}

/** On every page, since it changes what every figure means. */
export function HealthAlert() {
  const health = useHealth();
  if (health === undefined) return null;
  return (
    <div className="mb-5 grid gap-2 empty:hidden">
      {!health?.ok && (
        <Callout tone="bad" title={health ? "This node is taking no calls" : "Oncegate does not answer"}>
          {health?.reason} What is shown here may be out of date.
        </Callout>
      )}
      {health?.counters === "fallback" && (
        <Callout tone="warn" title="Redis is out of reach">
          Until it is back, each node counts calls by itself, or refuses them where the API's contract says so.
        </Callout>
      )}
    </div>
  );
}
