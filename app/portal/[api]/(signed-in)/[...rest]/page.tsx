import { NoSuchPage } from "@/components/portal/frame";

export default function Page() {
  return <NoSuchPage />;
}
