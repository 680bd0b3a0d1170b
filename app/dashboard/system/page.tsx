import { System } from "@/components/system/system";

export const metadata = { title: "System" };

export default function Route() {
  return <System />;
}
