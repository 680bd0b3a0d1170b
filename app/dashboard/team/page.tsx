import { Team } from "@/components/team/team";

export const metadata = { title: "Team" };

export default function Route() {
  return <Team />;
}
