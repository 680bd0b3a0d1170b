import { Story } from "@/components/operations/story";
import type { OpsOutput } from "@/components/ops";
import { toneOfCall } from "@/components/ui";

type Request = Pick<OpsOutput<"GET /requests/:id">, "outcome" | "status" | "explanation" | "explanation_parts"> & {
  job?: { status: string } | null;
};

export function Answer({ request }: { request: Request }) {
  const tone = toneOfCall(request);
  const fellShort = tone === "good" && ((request.status ?? 0) >= 400 || request.job?.status === "failed");
  return <Story of={request} tone={fellShort ? "warn" : tone} />;
}
