import { CustomerPage } from "@/components/customers/customer-page";

export const metadata = { title: "Customer" };

export default async function Route({ params }: { params: Promise<{ id: string }> }) {
  return <CustomerPage id={(await params).id} />;
}
