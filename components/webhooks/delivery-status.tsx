import { Badge, humanize, type Tone } from "@/components/ui";
import type { DeliveryStatus } from "@/lib/ops/vocabulary";

export const DELIVERY_TONES: Record<DeliveryStatus, Tone> = {
  pending: "warn",
  sending: "busy",
  delivered: "good",
  failed: "bad",
  cancelled: "neutral",
};

export const DeliveryBadge = ({ status }: { status: DeliveryStatus }) => (
  <Badge tone={DELIVERY_TONES[status]}>{humanize(status)}</Badge>
);
