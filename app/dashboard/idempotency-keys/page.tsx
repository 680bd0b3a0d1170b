import { IdempotencyKeys } from "@/components/idempotency-keys/keys";

export const metadata = { title: "Idempotency keys" };

export default function Route() {
  return <IdempotencyKeys />;
}
