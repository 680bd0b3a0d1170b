import { SignInByLink } from "@/components/sign-in/forms";

export const metadata = { title: "Signing in" };

export default function Page() {
  return <SignInByLink />;
}
