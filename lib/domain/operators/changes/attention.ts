import { deleteAttention, listAttention } from "../../../../db/queries/attention.ts";
import { takeLock } from "../../../../db/queries/settings.ts";
import type { Queries } from "../../../../db/session.ts";
import { announce } from "../../attention/announce.ts";
import { attentionDocument } from "../../attention/document.ts";
import { changed, refused } from "./change.ts";

export async function dismissAttention(q: Queries, { id, now }: { id: string; now: number }) {
  await takeLock(q, "attention");
  const item = (await listAttention(q)).find((item) => item.id === id);
  if (!item) return refused("not_found", `${id} is not on the list. Someone may have dismissed it already.`);
  const { dismissible, type, api, subject, count } = attentionDocument(item);
  if (!dismissible) return refused("invalid_state", "This item clears by itself once its cause has gone.");

  await deleteAttention(q, id);
  await announce(q, item, "dismissed", now);
  const dismissed = { type, api, subject, count };
  return changed({ id, ...dismissed }, { target: id, before: dismissed });
}
