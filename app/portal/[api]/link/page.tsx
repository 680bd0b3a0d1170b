import { RedeemLink } from "@/components/portal/signed-out";

export default function Page() {
  return <RedeemLink />;
}
