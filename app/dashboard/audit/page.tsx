import { Audit } from "@/components/audit/audit";

export const metadata = { title: "Audit log" };

export default function Route() {
  return <Audit />;
}
