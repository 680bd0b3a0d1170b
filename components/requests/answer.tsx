import { Story } from "@/components/operations/story";
import type { OpsOutput } from "@/components/ops";
import { toneOfCall } from "@/components/ui";

export function Answer({ request }: { request: OpsOutput<"GET /requests/:id"> }) {
  const tone = toneOfCall(request);
  const fellShort = tone === "good" && ((request.status ?? 0) >= 400 || request.job?.status === "failed");
  return <Story of={request} tone={fellShort ? "warn" : tone} />;
}
