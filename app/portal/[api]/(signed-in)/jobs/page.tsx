import { Jobs } from "@/components/portal/jobs";

export default function Page() {
  return <Jobs />;
}
