import { Card, humanize, IdLink, Money, Timeline, TimelineItem } from "@/components/ui";
import { Refund } from "./refund";
import type { OperationFile } from "./types";

interface LedgerProps extends Pick<OperationFile, "ledger"> {
  operationId: string | null;
  api: string | null;
}

/** An operation's charge and its refund. */
export function LedgerCard({ ledger, operationId, api }: LedgerProps) {
  const [charge, refund] = ledger;
  if (!charge || operationId === null) return null;
  return (
    <Card title="Ledger" actions={!refund && <Refund operationId={operationId} amount={-charge.amount} api={api} />}>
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
