import type { OpsItem } from "@/components/ops";
import { Money } from "@/components/ui";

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

export function Charged({
  request: { charged, refunded, api },
}: {
  request: Pick<Request, "charged" | "refunded" | "api">;
}) {
  const amount = <Money amount={charged || null} api={api} />;
  if (refunded > 0 && refunded < charged) {
    return (
      <>
        {amount}
        <span className="block text-muted text-xs">
          <Money amount={refunded} api={api} /> refunded
        </span>
      </>
    );
  }
  return refunded > 0 ? (
    <s className="text-muted" title="Refunded">
      {amount}
      <span className="sr-only">, refunded</span>
    </s>
  ) : (
    amount
  );
}
