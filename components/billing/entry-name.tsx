import { Badge, type Tone } from "@/components/ui";
import type { LedgerKind } from "@/lib/ops/vocabulary";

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
export function EntryName({ entry }: { entry: Entry }) {
  const [name, tone] = nameOf(entry);
  return <Badge tone={tone}>{name}</Badge>;
}
