import { Compass } from "lucide-react";
import { Empty } from "@/components/ui/states";

export default function NotFound() {
  return (
    <main className="pt-[25dvh]">
      <Empty icon={Compass} title="There is no API of this name">
        <a href="/reference" className="link">
          See all APIs
        </a>
      </Empty>
    </main>
  );
}
