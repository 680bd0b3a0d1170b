import { Badge, CodeBlock, JsonView, Timeline, TimelineItem } from "@/components/ui";
import type { Job as InspectedJob } from "./job";
import { between } from "./progress";

/** A customer is not told which node ran an attempt, or what the backend said. */
type JobAttempt = Omit<InspectedJob["attempt_log"][number], "node" | "answer"> & {
  node?: string;
  answer?: string | null;
};
type Job = Pick<InspectedJob, "status" | "attempts" | "created_at" | "finished_at" | "next_attempt_at"> & {
  attempt_log: JobAttempt[];
};

export function Attempts({ job }: { job: Job }) {
  const { attempt_log: log, next_attempt_at: next } = job;
  return (
    <Timeline label="Attempts">
      <TimelineItem title="Accepted" at={job.created_at} />
      {log.map((attempt, i) => (
        <Attempt key={attempt.number} attempt={attempt} next={log[i + 1]?.started_at ?? next} />
      ))}
      {next && <TimelineItem title={`Attempt ${job.attempts + 1} is due`} tone="warn" at={next} />}
      {job.status === "cancelled" && <TimelineItem title="Cancelled" at={job.finished_at} />}
    </Timeline>
  );
}

function Attempt({ attempt, next }: { attempt: JobAttempt; next: string | null }) {
  const { number, node, started_at, finished_at, error, answer } = attempt;
  const title = (
    <>
      Attempt {number}
      {error && <Badge tone="bad">{error.type}</Badge>}
    </>
  );
  return (
    <TimelineItem title={title} tone={error ? "bad" : finished_at ? "good" : "busy"} at={started_at}>
      {error && (
        <p className="text-ink">
          {node && error.type === "internal_error"
            ? "It threw or crashed. The node’s log has the cause, under the job’s ID."
            : error.message}
        </p>
      )}
      {error?.detail && <JsonView value={error.detail} label="error detail" />}
      {answer && <CodeBlock text={answer} label="what the backend answered" className="max-h-40" />}
      <p className="text-xs">
        {finished_at ? `Ran for ${between(started_at, finished_at)}` : "Running"}
        {node && (
          <>
            {" "}
            on <code>{node}</code>
          </>
        )}
        {finished_at && next && `, then a wait of ${between(finished_at, next)}`}
      </p>
    </TimelineItem>
  );
}
