"use client";

import { RefreshCw, Send } from "lucide-react";
import type { ReactNode } from "react";
import { newIdempotencyKey, type OpsOutput } from "@/components/ops";
import { Button, Card, Field, Input, Select, Textarea } from "@/components/ui";
import { indentJson } from "@/components/ui/json";
import { useKept } from "./use-kept";

type Setup = OpsOutput<"GET /playground">;
type Route = Setup["routes"][number];

export interface Draft {
  method: string;
  path: string;
  key: string;
  body: string;
}

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"];
const hasBody = (method: string) => method !== "GET" && method !== "HEAD";
const nameOf = ({ method, path }: Route) => `${method} ${path}`;

function draftOf(route: Route | null): Draft {
  const method = route && METHODS.includes(route.method) ? route.method : "POST";
  return {
    method,
    path: route?.path.replace(/\*$/, "") ?? "/",
    key: hasBody(method) ? newIdempotencyKey() : "",
    body: JSON.stringify(route?.example ?? {}, null, 2),
  };
}

/** The route that best shows what an idempotency key does, and works as it stands. */
function firstToTry(routes: Route[]): Route | undefined {
  const posts = routes.filter(({ method, path }) => method === "POST" && !path.includes(":"));
  return posts.find(({ example }) => example !== undefined) ?? posts[0] ?? routes[0];
}

interface RequestFormProps extends Setup {
  api: string;
  busy: boolean;
  onSend(draft: Draft, copies: number): void;
  children: ReactNode;
}

export function RequestForm({ api, mount, routes, busy, onSend, children }: RequestFormProps) {
  const [route, setRoute] = useKept(`${api} route`, () => firstToTry(routes) ?? null);
  const [draft, setDraft] = useKept(`${api} draft`, () => draftOf(route));
  const bind = (name: keyof Draft) => ({
    value: draft[name],
    onChange: ({ target }: { target: { value: string } }) => setDraft({ ...draft, [name]: target.value }),
  });
  function choose(name: string) {
    const chosen = routes.find((route) => nameOf(route) === name) ?? null;
    setRoute(chosen);
    setDraft(draftOf(chosen));
  }
  const send = (copies: number) => onSend({ ...draft, body: hasBody(draft.method) ? draft.body : "" }, copies);
  const blank = /\/(:\w+)/.exec(draft.path)?.[1];

  return (
    <Card title="Request">
      <form
        className="grid grid-cols-1 gap-3"
        onSubmit={(event) => {
          event.preventDefault();
          send(1);
        }}
      >
        {routes.length > 1 && (
          <Field label="Route" hint={route?.summary}>
            <Select
              options={routes.map(nameOf)}
              value={route ? nameOf(route) : undefined}
              onChange={({ target }) => choose(target.value)}
            />
          </Field>
        )}
        <div className="grid grid-cols-[6.5rem_minmax(0,1fr)] gap-2">
          <Field label="Method">
            <Select options={METHODS} {...bind("method")} />
          </Field>
          <Field
            label="Path"
            hint={blank ? `Put a value in place of ${blank}.` : mount && `Under ${mount}, which you can leave out.`}
          >
            <Input className="font-mono" {...bind("path")} />
          </Field>
        </div>
        <Field label="Idempotency key" hint="Keep it to retry. Without one, every request is new.">
          <div className="flex gap-2">
            <Input className="font-mono" {...bind("key")} />
            <Button icon={RefreshCw} onClick={() => setDraft({ ...draft, key: newIdempotencyKey() })}>
              New key
            </Button>
          </div>
        </Field>
        {hasBody(draft.method) && (
          <Field
            label="Body"
            hint={draft.body && !indentJson(draft.body) && "This is not valid JSON. It will be sent as it is."}
          >
            <Textarea rows={9} className="font-mono" {...bind("body")} />
          </Field>
        )}
        <div className="flex flex-wrap gap-2">
          <Button type="submit" variant="primary" icon={Send} busy={busy}>
            Send
          </Button>
          <Button disabled={busy} onClick={() => send(10)}>
            Send ten at once
          </Button>
        </div>
      </form>
      {children}
    </Card>
  );
}
