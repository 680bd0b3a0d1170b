import { Billing } from "@/components/portal/billing";

export default function Page() {
  return <Billing />;
}
