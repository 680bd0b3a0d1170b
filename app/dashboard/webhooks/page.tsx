import { Webhooks } from "@/components/webhooks/webhooks";

export const metadata = { title: "Webhooks" };

export default function Route() {
  return <Webhooks />;
}
