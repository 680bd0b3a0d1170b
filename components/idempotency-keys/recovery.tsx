import { Card, formatCount, Time, Timeline, TimelineItem, type Tone } from "@/components/ui";
import type { Key } from "./cells";

type Entry = NonNullable<Key["recovery"]>["log"][number];

const FINDINGS: Record<Entry["finding"], { title: string; tone: Tone }> = {
  answer: { title: "It gave the answer", tone: "good" },
  not_run: { title: "The work did not run", tone: "info" },
  too_early: { title: "No trace of the work, but too early to be sure", tone: "busy" },
  unknown: { title: "It did not know", tone: "unsure" },
  error: { title: "It failed", tone: "bad" },
  no_request: { title: "Not asked, because the request was not kept", tone: "neutral" },
};

export const RecoveryCard = ({ recovery }: Pick<Key, "recovery">) =>
  recovery && (
    <Card
      title="What recover said"
      description={
        recovery.next_ask_at && (
          <>
            It is asked again by <Time at={recovery.next_ask_at} />, or when a retry comes.
          </>
        )
      }
    >
      {recovery.log.length === 0 && <p className="text-muted">It is being asked now.</p>}
      <Timeline label="What recover said">
        {recovery.log.map(({ finding, detail, times, first_at, last_at, attempt, node }) => (
          <TimelineItem key={`${attempt} ${finding} ${first_at}`} {...FINDINGS[finding]} at={last_at}>
            {detail && <p className="text-ink">{finding === "answer" ? `Status ${detail}` : detail}</p>}
            <p>
              Attempt {attempt}, asked by <code>{node}</code>
              {times > 1 && (
                <>
                  ; {formatCount(times)} times since <Time at={first_at} />
                </>
              )}
            </p>
          </TimelineItem>
        ))}
      </Timeline>
    </Card>
  );
