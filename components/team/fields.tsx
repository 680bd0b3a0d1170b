import { Checkbox, Field, humanize, Input } from "@/components/ui";
import { ROLES, type Role } from "@/lib/ops/vocabulary";

const RIGHTS: Record<Role, string> = {
  viewer: "Only reads: for finance, or for Prometheus.",
  support: "Also refunds charges.",
  operator: "Also changes customers, plans, idempotency keys and jobs.",
  admin: "Also manages users and tokens.",
};

export function RoleField({ role: chosen = "support" }: { role?: Role }) {
  return (
    <fieldset>
      <legend className="mb-1 font-medium">Role</legend>
      {ROLES.map((role) => (
        <Checkbox
          key={role}
          type="radio"
          name="role"
          value={role}
          defaultChecked={role === chosen}
          label={humanize(role)}
          hint={RIGHTS[role]}
        />
      ))}
    </fieldset>
  );
}

export const readRole = ({ role }: Record<string, string>) => ROLES.find((known) => known === role) ?? "support";

export function NewPasswordField({ label, hint = "", optional }: { label: string; hint?: string; optional?: boolean }) {
  return (
    <Field label={label} hint={`At least 8 characters. ${hint}`}>
      <Input name="password" type="password" autoComplete="new-password" minLength={8} required={!optional} />
    </Field>
  );
}
