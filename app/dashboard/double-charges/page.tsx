import { DoubleCharges } from "@/components/double-charges/double-charges";

export const metadata = { title: "Double charges" };

export default function Route() {
  return <DoubleCharges />;
}
