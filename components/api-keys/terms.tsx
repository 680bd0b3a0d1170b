"use client";

import { useState } from "react";
import { Checkbox, Field, formatMinute, Input, Select } from "@/components/ui";
import { DAY } from "@/lib/base/util/time";
import type { ApiKey, Scopes, Terms } from "./types";

const LIFETIMES = [
  { value: "never", label: "Never" },
  ...[1, 7, 30, 90].map((days) => ({ value: `${days}`, label: days === 1 ? "In a day" : `In ${days} days` })),
  { value: "365", label: "In a year" },
  { value: "date", label: "At a time of your choosing" },
];
const ROUTES_NAMED = 3;

/** The terms that `TermsFields` were filled in with. In a form that edits, only those that were touched. */
export function readTerms(values: Record<string, string>): Terms {
  const { name, lifetime, expires_at: date, scopes } = values;
  const terms: Terms = {};
  if (name !== undefined) terms.name = name.trim() || null;
  if (date) terms.expires_at = new Date(date).toISOString();
  else if (lifetime === "never") terms.expires_at = null;
  else if (Number(lifetime)) terms.expires_at = new Date(Date.now() + Number(lifetime) * DAY).toISOString();
  if (scopes !== undefined) terms.scopes = JSON.parse(scopes);
  if (terms.scopes?.length === 0) throw new Error("Choose at least one scope, or give it full access.");
  return terms;
}

/** For a new API key, or with `apiKey` for that one. */
export function TermsFields({ apiKey, scopes }: { apiKey?: ApiKey; scopes: Scopes }) {
  const current = apiKey?.expires_at ? [{ value: "same", label: `${formatMinute(apiKey.expires_at)}, as now` }] : [];
  const [lifetime, setLifetime] = useState(current[0]?.value ?? "never");
  return (
    <>
      <Field label="Name" hint="Where it is used, such as “Production” or “Nightly import”.">
        <Input name="name" defaultValue={apiKey?.name ?? ""} maxLength={255} />
      </Field>
      <Field label="Expires">
        <Select
          name="lifetime"
          options={[...current, ...LIFETIMES]}
          value={lifetime}
          onChange={({ target }) => setLifetime(target.value)}
        />
      </Field>
      {lifetime === "date" && (
        <Field label="Expiry" hint="In your local time.">
          <Input name="expires_at" type="datetime-local" required />
        </Field>
      )}
      {(scopes.length > 0 || apiKey?.scopes) && <Access scopes={scopes} held={apiKey?.scopes ?? null} />}
    </>
  );
}

/** A scope that has left the config is not offered, and so is dropped by the first change. */
function Access({ scopes, held }: { scopes: Scopes; held: string[] | null }) {
  const [restricted, setRestricted] = useState(held !== null);
  const [chosen, setChosen] = useState(() => scopes.map(({ name }) => name).filter((name) => held?.includes(name)));
  // Every control here is the field `scopes`, with the whole choice as its value, so that touching any sends all of it.
  return (
    <fieldset className="grid grid-cols-1 gap-1">
      <legend className="mb-1 font-medium">Access</legend>
      <Checkbox
        type="radio"
        name="scopes"
        value="null"
        label="Full access"
        checked={!restricted}
        onChange={() => setRestricted(false)}
      />
      <Checkbox
        type="radio"
        name="scopes"
        value={JSON.stringify(chosen)}
        label="Only some scopes"
        checked={restricted}
        onChange={() => setRestricted(true)}
      />
      {restricted && (
        <div className="ml-6 grid max-h-64 grid-cols-1 gap-1 overflow-y-auto rounded-md border px-3 py-2">
          {scopes.map(({ name, routes }) => (
            <Checkbox
              key={name}
              name="scopes"
              value={JSON.stringify(chosen)}
              label={<code>{name}</code>}
              hint={
                routes.slice(0, ROUTES_NAMED).join(", ") +
                (routes.length > ROUTES_NAMED ? `, and ${routes.length - ROUTES_NAMED} more` : "")
              }
              checked={chosen.includes(name)}
              onChange={({ target }) =>
                setChosen(target.checked ? [...chosen, name] : chosen.filter((other) => other !== name))
              }
            />
          ))}
        </div>
      )}
    </fieldset>
  );
}
