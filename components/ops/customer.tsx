"use client";

import { Command } from "cmdk";
import { useState } from "react";
import { IdLink, None, shortId, useDebounced } from "@/components/ui";
import { MENU } from "@/components/ui/menu";
import { useOps } from "./hooks";

/** Each customer on a page is asked for once. */
export function CustomerName({ id }: { id: string }) {
  return useOps("GET /customers/:id", { id }, { staleMs: 300_000 }).data?.name ?? shortId(id);
}

/** A customer by name, which is looked up unless it is given. */
export function CustomerLink({ id, name }: { id: string | null | undefined; name?: string | null }) {
  return id ? <IdLink id={id}>{name ?? <CustomerName id={id} />}</IdLink> : <None />;
}

export function CustomerPicker({ api, onPick }: { api?: string; onPick(id: string): void }) {
  const [text, setText] = useState("");
  const q = useDebounced(text.trim());
  const { data, error, isPlaceholderData } = useOps("GET /customers", { api, q, limit: 20 }, { keepPrevious: true });
  // Enter must not pick from the list for what was typed before.
  const current = q === text.trim() && !isPlaceholderData;
  return (
    <Command label="Customer" shouldFilter={false}>
      <Command.Input
        value={text}
        onValueChange={setText}
        placeholder="Name, ID or external ID"
        className={MENU.input}
      />
      <Command.Empty className={MENU.note}>
        {error?.message ?? (data && current ? "No customer matches." : "Searching…")}
      </Command.Empty>
      <Command.List label="Customers" className={MENU.list}>
        {current &&
          data?.data.map(({ id, name, api }) => (
            <Command.Item key={id} value={id} onSelect={() => onPick(id)} className={MENU.item}>
              <span className="flex-1 truncate">{name}</span>
              <span className="text-muted text-xs">{api}</span>
            </Command.Item>
          ))}
      </Command.List>
    </Command>
  );
}
