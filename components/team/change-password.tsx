"use client";

import { KeyRound } from "lucide-react";
import { useActor, useOpsMutation } from "@/components/ops";
import { Confirm, Field, IconButton, Input } from "@/components/ui";
import { NewPasswordField } from "./fields";

export function ChangePassword() {
  const change = useOpsMutation("PUT /session/password", { success: "Password changed" });
  // Someone who came in by a link has no account.
  if (!useActor()?.id.startsWith("usr_")) return null;
  return (
    <Confirm
      trigger={<IconButton label="Change your password" icon={KeyRound} />}
      title="Change your password"
      description="You stay signed in here, and are signed out everywhere else."
      action="Change password"
      onSubmit={({ current = "", password = "" }) =>
        change.mutateAsync({ current_password: current, new_password: password })
      }
    >
      <Field label="Current password">
        <Input name="current" type="password" autoComplete="current-password" required />
      </Field>
      <NewPasswordField label="New password" />
    </Confirm>
  );
}
