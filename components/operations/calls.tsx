import { Charged } from "@/components/requests/cells";
import { ButtonLink, Card, humanize, IdLink, StatusCode, Timeline, TimelineItem, toneOfCall } from "@/components/ui";
import type { OperationFile } from "./types";

/** A retry loop can make hundreds of calls. For one request's page, the first and the latest tell the story. */
const SHOWN_AT_EACH_END = 5;

type Call = Pick<
  OperationFile["timeline"][number],
  "id" | "api" | "created_at" | "outcome" | "status" | "charged" | "refunded" | "cost"
>;

interface CallsProps {
  file: { timeline: Call[]; timeline_has_earlier?: boolean };
  /** The page that lists every call. */
  all: string;
  /** The request that the page is about. */
  current?: string;
}

export function CallsCard({ file: { timeline, timeline_has_earlier }, all, current }: CallsProps) {
  if (timeline.length === 0) return null;
  const shown = timeline.filter(
    ({ id }, i) => !current || id === current || i < SHOWN_AT_EACH_END || i >= timeline.length - SHOWN_AT_EACH_END,
  );
  const partial = timeline_has_earlier || shown.length < timeline.length;
  return (
    <Card
      title="Timeline"
      description={
        partial ? "Some of this operation's calls, oldest first." : "Every call of this operation, oldest first."
      }
      actions={
        partial && (
          <ButtonLink size="sm" href={all}>
            Show every call
          </ButtonLink>
        )
      }
    >
      <Timeline label="Calls">
        {shown.map((call) => (
          <TimelineItem
            key={call.id}
            at={call.created_at}
            tone={toneOfCall(call)}
            current={call.id === current}
            title={
              <>
                {humanize(call.outcome)}
                <span className="flex flex-wrap items-center gap-x-2 font-normal">
                  {call.status !== null && <StatusCode status={call.status} />}
                  {call.id === current ? <span className="text-muted">this request</span> : <IdLink id={call.id} />}
                  {(call.charged > 0 || Number(call.cost) > 0) && <Charged request={call} />}
                </span>
              </>
            }
          />
        ))}
      </Timeline>
    </Card>
  );
}
