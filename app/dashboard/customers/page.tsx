import { Customers } from "@/components/customers/customers";

export const metadata = { title: "Customers" };

export default function Route() {
  return <Customers />;
}
