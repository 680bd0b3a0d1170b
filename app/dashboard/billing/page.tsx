import { Billing } from "@/components/billing/billing";

export const metadata = { title: "Billing" };

export default function Route() {
  return <Billing />;
}
