import { Conflicts } from "@/components/conflicts/conflicts";

export const metadata = { title: "Conflicts" };

export default function Route() {
  return <Conflicts />;
}
