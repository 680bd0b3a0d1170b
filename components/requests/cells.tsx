import type { OpsItem } from "@/components/ops";
import { Cost, Money } from "@/components/ui";

type Request = OpsItem<"GET /requests">;

export const RequestLine = ({
  request: { method, path, route },
}: {
  request: Pick<Request, "method" | "path" | "route">;
}) =>
  method === null ? (
    <code>{route}</code>
  ) : (
    <code title={path ?? undefined}>
      <span className="font-medium">{method}</span> {path}
    </code>
  );

const NOTE = "block text-muted text-xs";

/** A call that costs less than a unit is often charged 0, so its exact cost is shown too: it was not free. */
export function Charged({
  request: { charged, refunded, cost, api },
}: {
  request: Pick<Request, "charged" | "refunded" | "cost" | "api">;
}) {
  const hasFraction = cost !== null && cost !== `${charged}`;
  const amount = <Money amount={charged || (hasFraction ? 0 : null)} api={api} />;
  if (refunded > 0 && refunded === charged) {
    return (
      <s className="text-muted" title="Refunded">
        {amount}
        <span className="sr-only">, refunded</span>
      </s>
    );
  }
  return (
    <>
      {amount}
      {hasFraction && (
        <span className={NOTE}>
          Cost <Cost cost={cost} api={api} />
        </span>
      )}
      {refunded > 0 && (
        <span className={NOTE}>
          <Money amount={refunded} api={api} /> refunded
        </span>
      )}
    </>
  );
}
