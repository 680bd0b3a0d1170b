import { Compass } from "lucide-react";
import { Empty } from "@/components/ui/states";

export const metadata = { title: "Not found" };

export default function NotFound() {
  return (
    <main className="pt-[25dvh]">
      <Empty icon={Compass} title="There is no page at this address">
        <a href="/dashboard" className="link">
          Go to the dashboard
        </a>
      </Empty>
    </main>
  );
}
