import { Plans } from "@/components/plans/plans";

export const metadata = { title: "Plans" };

export default function Route() {
  return <Plans />;
}
