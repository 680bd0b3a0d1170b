import { Badge } from "@/components/ui";
import type { OfCustomer } from "./types";

/** What sets a customer apart from the usual, if anything does. */
export function Standing({ customer: { disabled, erased_at, trial, overrides } }: OfCustomer) {
  const own =
    Object.keys({ ...overrides.pools, ...overrides.quotas }).length > 0 || overrides.spend_limit !== undefined;
  return (
    <>
      {disabled && <Badge tone={erased_at ? "neutral" : "bad"}>{erased_at ? "Erased" : "Disabled"}</Badge>}
      {trial && <Badge tone="info">Trial</Badge>}
      {own && <Badge tone="warn">Own limits</Badge>}
    </>
  );
}
