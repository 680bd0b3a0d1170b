import { ChevronRight, FlaskConical } from "lucide-react";
import { useState } from "react";
import { Prose } from "@/components/operations/story";
import { type OpsOutput, useOps } from "@/components/ops";
import {
  Card,
  CodeBlock,
  Empty,
  formatSpan,
  IdLink,
  JsonView,
  OutcomeBadge,
  StatusCode,
  useMoney,
} from "@/components/ui";
import type { Draft } from "./request-form";

type Answer = OpsOutput<"POST /playground">["answers"][number];

export interface Sending {
  draft: Draft;
  answers: Answer[];
}

export function Answers({ api, customer, sendings }: { api: string; customer: string | null; sendings: Sending[] }) {
  const money = useMoney();
  // A job, a stream or a late answer is charged after its call has been answered, so the log is asked.
  const logged = useOps(
    "GET /requests",
    { customer: customer ?? "", limit: 200 },
    { enabled: customer !== null, refreshMs: 2000 },
  );
  const paidFor = (answer: Answer) => {
    const row = logged.data?.data.find(({ id }) => id === answer.request_id);
    return row ? row.charged - row.refunded : answer.charged;
  };
  if (sendings.length === 0) {
    return (
      <Card title="Answers" flush>
        <Empty icon={FlaskConical} title="Nothing sent yet">
          Send the request, then send it again to see a replay. Change its body and keep the key to see a conflict.
        </Empty>
      </Card>
    );
  }
  return (
    <Card title="Answers" flush>
      <ol aria-live="polite" className="divide-y">
        {sendings.map(({ draft, answers }, age) => {
          const charged = answers.reduce((sum, answer) => sum + paidFor(answer), 0);
          const ran = answers.filter(({ outcome }) => outcome === "executed").length;
          return (
            <li key={answers[0]?.request_id ?? age}>
              <p className="flex justify-between gap-3 border-b bg-canvas px-4 py-1.5 text-muted text-xs">
                <code className="truncate">
                  {draft.method} {draft.path}
                </code>
                <span className="shrink-0">
                  {answers.length > 1 && `${ran} of ${answers.length} ran · `}
                  {charged > 0 ? `${money(charged, api)} charged` : "nothing charged so far"}
                </span>
              </p>
              {answers.map((answer) => (
                <AnswerRow key={answer.request_id} answer={answer} latest={age === 0 && answers.length === 1} />
              ))}
            </li>
          );
        })}
      </ol>
    </Card>
  );
}

function Explanation({ id }: { id: string }) {
  const { data, error } = useOps("GET /requests/:id", { id }, { refreshMs: 2000 });
  const told = data?.explanation_parts;
  return <p className="min-h-5">{told ? <Prose text={`${told.cause} ${told.money}`} /> : error?.message}</p>;
}

function AnswerRow({ answer, latest }: { answer: Answer; latest: boolean }) {
  const { request_id, outcome, status, duration_ms, headers, body, body_cut } = answer;
  const [toggled, setToggled] = useState<boolean>();
  const open = toggled ?? latest;
  return (
    <div data-testid="answer">
      <div className="flex items-center gap-3 pr-4">
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setToggled(!open)}
          className="group flex h-9 min-w-0 flex-1 items-center gap-2.5 pl-3 -outline-offset-2"
        >
          <ChevronRight className="size-3.5 shrink-0 text-muted group-aria-expanded:rotate-90" />
          <StatusCode status={status} />
          <OutcomeBadge outcome={outcome} status={status} />
          <span className="ml-auto text-muted tabular-nums max-sm:hidden">{formatSpan(duration_ms)}</span>
        </button>
        <IdLink id={request_id} />
      </div>
      {open && (
        <div className="grid grid-cols-1 gap-2 px-4 pb-4">
          <Explanation id={request_id} />
          {body && <JsonView text={body} label="body" />}
          {body_cut && <p className="text-muted text-xs">Only the start of the body is shown.</p>}
          <CodeBlock
            label="headers"
            className="text-muted"
            text={Object.entries(headers)
              .map(([name, value]) => `${name}: ${value}`)
              .join("\n")}
          />
        </div>
      )}
    </div>
  );
}
