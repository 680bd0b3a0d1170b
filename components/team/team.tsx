"use client";

import { Lock } from "lucide-react";
import { RoleGate } from "@/components/ops";
import { Empty, Page } from "@/components/ui";
import { Tokens } from "./tokens";
import { Users } from "./users";

export function Team() {
  return (
    <Page title="Team" description="Who may use this dashboard and the ops API, and for what.">
      <RoleGate least="admin" fallback={<Empty icon={Lock} title="Only admins manage users and tokens" />}>
        <Users />
        <Tokens />
      </RoleGate>
    </Page>
  );
}
