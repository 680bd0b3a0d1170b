import { RequestPage } from "@/components/portal/request-page";

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return <RequestPage id={(await params).id} />;
}
