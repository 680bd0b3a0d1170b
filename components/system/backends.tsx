"use client";

import { type OpsItem, useOps } from "@/components/ops";
import { Badge, Card, humanize, Time, Timeline, TimelineItem, type Tone } from "@/components/ui";

type Target = OpsItem<"GET /upstreams">;

const TONES: Record<Target["state"], Tone> = { up: "good", failing: "warn", down: "bad" };

export function Backends() {
  const targets = useOps("GET /upstreams").data?.data ?? [];
  if (targets.length === 0) return null;
  return (
    <Card title="Backends" description="A target that is down gets no calls. One that is failing still does." flush>
      <ul className="divide-y divide-line">
        {targets.map((target) => (
          <TargetRow key={`${target.api} ${target.url}`} target={target} />
        ))}
      </ul>
    </Card>
  );
}

function TargetRow({ target: { api, url, health, state, reason, nodes, history } }: { target: Target }) {
  const since = history[0]?.state === state && history[0].at;
  return (
    <li className="grid grid-cols-1 gap-1.5 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <Badge tone={TONES[state]}>{humanize(state)}</Badge>
        <code className="wrap-anywhere font-medium">{url}</code>
        <span className="text-muted">
          {api}, probed with <code>{health ? `GET ${health}` : "OPTIONS /"}</code>
        </span>
        {since && (
          <span className="ml-auto text-muted">
            Since <Time at={since} />
          </span>
        )}
      </div>
      {reason && (
        <p className="wrap-anywhere">
          {reason} <span className="text-muted">Seen by {nodes.join(", ")}.</span>
        </p>
      )}
      {history.length > 1 && (
        <details>
          <summary className="w-fit cursor-pointer text-muted">History</summary>
          <div className="mt-3">
            <Timeline label={`History of ${url}`}>
              {history.map(({ state, reason, at }) => (
                <TimelineItem key={at} title={humanize(state)} tone={TONES[state]} at={at}>
                  {reason}
                </TimelineItem>
              ))}
            </Timeline>
          </div>
        </details>
      )}
    </li>
  );
}
