import { Webhooks } from "@/components/portal/webhooks";

export default function Page() {
  return <Webhooks />;
}
