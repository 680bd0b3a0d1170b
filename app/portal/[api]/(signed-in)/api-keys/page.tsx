import { ApiKeys } from "@/components/portal/api-keys";

export default function Page() {
  return <ApiKeys />;
}
