import type { OpsItem } from "@/components/ops";
import { Badge, Time, VisibleText } from "@/components/ui";

export type Key = OpsItem<"GET /idempotency-keys">;

export const KeyName = ({ operation: { key, once, id } }: { operation: Key }) => (
  <>
    {once && <Badge className="mr-2 align-middle">Once</Badge>}
    <VisibleText text={key ?? id} />
  </>
);

export function Expiry({ operation: { expires_at, kept_for_good, state, job_id, reserved } }: { operation: Key }) {
  if (kept_for_good) return "Never";
  const unfinished = state === "running" || (job_id !== null && reserved !== null);
  return unfinished && Date.parse(expires_at) < Date.now() ? "When it ends" : <Time relative at={expires_at} />;
}
