import {
  ArrowLeftRight,
  Building2,
  CopyX,
  FlaskConical,
  Gauge,
  GitCompareArrows,
  KeyRound,
  Layers,
  LayoutDashboard,
  ListChecks,
  type LucideIcon,
  ReceiptText,
  ScrollText,
  Server,
  Users,
  Webhook,
} from "lucide-react";
import { useCan } from "@/components/ops";

export interface Destination {
  /** Under /dashboard. */
  page: string;
  label: string;
  icon: LucideIcon;
  least?: "operator" | "admin";
}

const SECTIONS: { title?: string; destinations: Destination[] }[] = [
  { destinations: [{ page: "", label: "Overview", icon: LayoutDashboard }] },
  {
    title: "Traffic",
    destinations: [
      { page: "requests", label: "Requests", icon: ArrowLeftRight },
      { page: "idempotency-keys", label: "Idempotency keys", icon: KeyRound },
      { page: "conflicts", label: "Conflicts", icon: GitCompareArrows },
      { page: "rate-limits", label: "Rate limits", icon: Gauge },
      { page: "jobs", label: "Jobs", icon: ListChecks },
      { page: "webhooks", label: "Webhooks", icon: Webhook },
    ],
  },
  {
    title: "Accounts",
    destinations: [
      { page: "customers", label: "Customers", icon: Building2 },
      { page: "plans", label: "Plans", icon: Layers },
      { page: "billing", label: "Billing", icon: ReceiptText },
      { page: "double-charges", label: "Double charges", icon: CopyX },
    ],
  },
  {
    title: "Tools",
    destinations: [
      { page: "playground", label: "Playground", icon: FlaskConical, least: "operator" },
      { page: "system", label: "System", icon: Server },
      { page: "audit", label: "Audit log", icon: ScrollText },
      { page: "team", label: "Team", icon: Users, least: "admin" },
    ],
  },
];

/** The pages that this user's role may use. */
export function useSections() {
  const can = { operator: useCan("operator"), admin: useCan("admin") };
  return SECTIONS.map(({ title, destinations }) => ({
    title,
    destinations: destinations.filter(({ least }) => !least || can[least]),
  }));
}
