import { Jobs } from "@/components/jobs/jobs";

export const metadata = { title: "Jobs" };

export default function Route() {
  return <Jobs />;
}
