import { Setup } from "@/components/sign-in/forms";

export const metadata = { title: "Create the first account" };

export default function Page() {
  return <Setup />;
}
