import { Overview } from "@/components/portal/overview";

export default function Page() {
  return <Overview />;
}
