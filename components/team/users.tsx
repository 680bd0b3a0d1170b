"use client";

import { Plus, UserRound } from "lucide-react";
import { type OpsItem, useActor, useOpsList, useOpsMutation } from "@/components/ops";
import {
  Badge,
  Button,
  Card,
  type Column,
  Confirm,
  DataTable,
  Empty,
  Field,
  humanize,
  Input,
  Time,
} from "@/components/ui";
import { NewPasswordField, RoleField, readRole } from "./fields";

type User = OpsItem<"GET /users">;

const COLUMNS: Column<User>[] = [
  { header: "Email", grow: true, cell: (user) => <Name {...user} /> },
  { header: "Role", cell: ({ role }) => humanize(role) },
  { header: "Last sign-in", cell: ({ last_sign_in_at }) => <Time at={last_sign_in_at} /> },
  { header: "Created", hideBelow: "md", cell: ({ created_at }) => <Time at={created_at} /> },
  { header: "", align: "right", cell: (user) => <Actions {...user} /> },
];

export function Users() {
  const create = useOpsMutation("POST /users", { success: ({ email }) => `${email} can sign in now` });
  const add = (
    <Confirm
      trigger={
        <Button size="sm" icon={Plus}>
          New user
        </Button>
      }
      title="New user"
      action="Create user"
      onSubmit={({ email = "", password = "", ...values }) =>
        create.mutateAsync({ email, password, role: readRole(values) })
      }
    >
      <Field label="Email">
        <Input name="email" type="email" required />
      </Field>
      <NewPasswordField label="Password" hint="Oncegate sends no email: pass it on yourself." />
      <RoleField />
    </Confirm>
  );
  return (
    <Card title="Users" description="People who sign in here." actions={add} flush>
      <DataTable
        label="Users"
        columns={COLUMNS}
        list={useOpsList("GET /users")}
        empty={
          <Empty icon={UserRound} title="No users yet">
            Create an admin, to sign in without a link.
          </Empty>
        }
      />
    </Card>
  );
}

function Name({ id, email }: User) {
  return (
    <>
      {email} {useActor()?.id === id && <Badge className="ml-1">You</Badge>}
    </>
  );
}

function Actions({ id, email, role }: User) {
  const update = useOpsMutation("PATCH /users/:id", { success: "User saved" });
  const remove = useOpsMutation("DELETE /users/:id", { success: "User removed" });
  return (
    <span className="inline-flex gap-2">
      <Confirm
        trigger={<Button size="sm">Edit</Button>}
        title={email}
        action="Save"
        edit
        onSubmit={(values) =>
          update.mutateAsync({
            id,
            role: values.role ? readRole(values) : undefined,
            password: values.password || undefined,
          })
        }
      >
        <RoleField role={role} />
        <NewPasswordField label="New password" optional hint="Optional. It signs this user out everywhere." />
      </Confirm>
      <Confirm
        trigger={<Button size="sm">Remove</Button>}
        title={`Remove ${email}?`}
        description="They are signed out at once. The audit log keeps what they did, and tokens that they made go on working."
        action="Remove user"
        danger
        onSubmit={() => remove.mutateAsync({ id })}
      />
    </span>
  );
}
