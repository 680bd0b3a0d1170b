import { Requests } from "@/components/requests/requests";

export const metadata = { title: "Requests" };

export default function Route() {
  return <Requests />;
}
