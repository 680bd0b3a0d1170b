import { SignIn } from "@/components/sign-in/forms";

export const metadata = { title: "Sign in" };

export default function Page() {
  return <SignIn />;
}
