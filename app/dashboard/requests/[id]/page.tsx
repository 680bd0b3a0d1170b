import { RequestPage } from "@/components/requests/request-page";

export const metadata = { title: "Request" };

export default async function Route({ params }: { params: Promise<{ id: string }> }) {
  return <RequestPage id={(await params).id} />;
}
