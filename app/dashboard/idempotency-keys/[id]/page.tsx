import { KeyPage } from "@/components/idempotency-keys/key-page";

export const metadata = { title: "Idempotency key" };

export default async function Route({ params }: { params: Promise<{ id: string }> }) {
  return <KeyPage id={(await params).id} />;
}
