import { Card, humanize, IdLink, Money, Timeline, TimelineItem } from "@/components/ui";
import { Refund } from "./refund";
import type { OperationFile } from "./types";

interface LedgerProps extends Pick<OperationFile, "ledger"> {
  operationId: string | null;
  api: string | null;
}

/** An operation's charge and its refunds. */
export function LedgerCard({ ledger, operationId, api }: LedgerProps) {
  if (ledger.length === 0 || operationId === null) return null;
  const left = -ledger.reduce((sum, { amount }) => sum + amount, 0);
  return (
    <Card title="Ledger" actions={left > 0 && <Refund operationId={operationId} amount={left} api={api} />}>
      <Timeline label="Ledger entries">
        {ledger.map(({ id, kind, amount, created_at, request_id, note }) => (
          <TimelineItem
            key={id}
            at={created_at}
            tone={kind === "refund" ? "info" : "good"}
            title={
              <>
                {humanize(kind)} <Money signed amount={amount} api={api} />
              </>
            }
          >
            {kind === "charge" ? (
              <p>
                For <IdLink id={request_id} />
              </p>
            ) : (
              note
            )}
          </TimelineItem>
        ))}
      </Timeline>
    </Card>
  );
}
