"use client";

import { CirclePlay, Pause as PauseIcon } from "lucide-react";
import { useState } from "react";
import { type OpsItem, RoleGate, useApis, useOpsList, useOpsMutation } from "@/components/ops";
import { Button, Card, type Column, Confirm, DataTable, Empty, Field, Input, Select, Time } from "@/components/ui";

type Pause = OpsItem<"GET /pauses">;

export const pausedPart = ({ api, route }: Pause) => (route ? `${route} of ${api}` : `All of ${api}`);

const COLUMNS: Column<Pause>[] = [
  { header: "API", cell: ({ api }) => api },
  { header: "Route", cell: ({ route }) => (route ? <code>{route}</code> : "All") },
  {
    header: "Message",
    grow: true,
    cell: ({ message }) => <span className="wrap-anywhere whitespace-normal">{message}</span>,
  },
  { header: "Since", cell: ({ created_at }) => <Time at={created_at} /> },
  { header: "", align: "right", cell: (pause) => <Lift {...pause} /> },
];

export function Pauses() {
  const description = "New work gets a retriable 503 and uses no idempotency key. Jobs wait, and replays are served.";
  return (
    <Card title="Pauses" description={description} actions={<NewPause />} flush>
      <DataTable
        label="Pauses"
        columns={COLUMNS}
        list={useOpsList("GET /pauses")}
        empty={
          <Empty icon={CirclePlay} title="Nothing is paused">
            Pause an API or a route while you work on its backend.
          </Empty>
        }
      />
    </Card>
  );
}

function NewPause() {
  const create = useOpsMutation("POST /pauses", { success: (pause) => `${pausedPart(pause)} is paused` });
  return (
    <RoleGate least="operator">
      <Confirm
        trigger={
          <Button size="sm" icon={PauseIcon}>
            New pause
          </Button>
        }
        title="New pause"
        description="It applies on every node within a second, and lasts until someone lifts it. Running work finishes."
        action="Pause"
        danger
        onSubmit={({ api = "", route, message }) => create.mutateAsync({ api, route: route || null, message })}
      >
        <WhatToPause />
        <Field label="Message" hint="Callers get it in the error.">
          <Input name="message" maxLength={1000} placeholder="Back at 14:00 UTC." />
        </Field>
      </Confirm>
    </RoleGate>
  );
}

function WhatToPause() {
  const apis = useApis();
  const [chosen, choose] = useState(apis[0]?.name);
  const optionOf = (value: string) => ({ value, label: value });
  const routes = apis.find(({ name }) => name === chosen)?.routes.map(({ route }) => optionOf(route)) ?? [];
  return (
    <>
      <Field label="API">
        <Select
          name="api"
          options={apis.map(({ name }) => optionOf(name))}
          onChange={({ target }) => choose(target.value)}
        />
      </Field>
      <Field label="Route">
        <Select key={chosen} name="route" options={[{ value: "", label: "All routes" }, ...routes]} />
      </Field>
    </>
  );
}

function Lift(pause: Pause) {
  const lift = useOpsMutation("DELETE /pauses/:id", { success: "Pause lifted" });
  return (
    <RoleGate least="operator">
      <Confirm
        trigger={<Button size="sm">Lift</Button>}
        title="Lift this pause?"
        description={`${pausedPart(pause)} takes new work again and starts its jobs, unless another pause covers it.`}
        action="Lift pause"
        onSubmit={() => lift.mutateAsync({ id: pause.id })}
      />
    </RoleGate>
  );
}
