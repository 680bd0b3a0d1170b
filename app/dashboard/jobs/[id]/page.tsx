import { JobPage } from "@/components/jobs/job";

export const metadata = { title: "Job" };

export default async function Route({ params }: { params: Promise<{ id: string }> }) {
  return <JobPage id={(await params).id} />;
}
