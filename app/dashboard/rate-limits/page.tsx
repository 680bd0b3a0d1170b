import { RateLimits } from "@/components/rate-limits/rate-limits";

export const metadata = { title: "Rate limits" };

export default function Page() {
  return <RateLimits />;
}
