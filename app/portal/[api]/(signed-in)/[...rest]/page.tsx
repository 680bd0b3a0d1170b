import { NoSuchPage } from "@/components/portal/shell";

export default function Page() {
  return <NoSuchPage />;
}
