import { FORM_KEY_PREFIX } from "@/components/calls/writes";
import { Badge, Cost, IdLink, Money, type Tone } from "@/components/ui";
import type { LedgerKind } from "@/lib/ops/vocabulary";
import { ExpiryTime } from "./credit-summary";

interface Entry {
  kind: LedgerKind;
  amount: number;
  plan: string | null;
  expires_at: string | null;
}

const NAMES: Record<LedgerKind, [name: string, tone: Tone]> = {
  grant: ["Grant", "good"],
  charge: ["Charge", "neutral"],
  refund: ["Refund", "info"],
  expiry: ["Expired", "warn"],
  reversal: ["Grant reversed", "bad"],
};

function nameOf({ kind, amount, plan, expires_at }: Entry): [name: string, tone: Tone] {
  if (kind === "grant" && amount < 0) return ["Taken back", "warn"];
  if (kind === "grant" && plan !== null) return [expires_at ? "Allowance" : "Starting balance", "good"];
  return NAMES[kind];
}

/** What a ledger entry is, in plain words. */
function EntryName({ entry }: { entry: Entry }) {
  const [name, tone] = nameOf(entry);
  return <Badge tone={tone}>{name}</Badge>;
}

interface Described extends Entry {
  route: string | null;
  request_id: string | null;
  refunded: boolean;
  refunded_amount: number;
  label: string | null;
  cost: string | null;
  estimated: boolean;
  uncollected: number;
  /** Only operators get these two. */
  note?: string | null;
  reference?: string | null;
}

export function EntryAbout({ entry, api }: { entry: Described; api: string }) {
  const { kind, route, request_id, note, reference, plan, expires_at, refunded, refunded_amount } = entry;
  return (
    <div className="wrap-anywhere grid justify-items-start gap-0.5 whitespace-normal">
      <span className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
        <EntryName entry={entry} />
        {route && (
          <IdLink id={request_id}>
            <code>{route}</code>
          </IdLink>
        )}
        {entry.label && <span>{entry.label}</span>}
        {entry.estimated && <Badge tone="warn">Estimated</Badge>}
        {plan && <span>The {plan} plan</span>}
        {/* With none given, the reference is the form's own idempotency key, which tells nobody anything. */}
        {reference && !reference.startsWith(FORM_KEY_PREFIX) && <code>{reference}</code>}
      </span>
      {!plan && note}
      {kind === "grant" && expires_at && (
        <span className="text-muted text-xs">
          Until <ExpiryTime at={expires_at} />
        </span>
      )}
      {entry.cost !== null && (
        <span className="text-muted text-xs">
          Cost <Cost cost={entry.cost} api={api} />
          {entry.uncollected > 0 && (
            <>
              , of which <Money amount={entry.uncollected} api={api} /> is uncollected
            </>
          )}
        </span>
      )}
      {refunded_amount > 0 && !refunded && (
        <span className="text-muted text-xs">
          <Money amount={refunded_amount} api={api} /> refunded
        </span>
      )}
    </div>
  );
}
