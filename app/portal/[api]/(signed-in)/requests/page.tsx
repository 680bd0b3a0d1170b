import { Requests } from "@/components/portal/requests";

export default function Page() {
  return <Requests />;
}
