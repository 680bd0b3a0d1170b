import { deleteToken, insertCredential } from "../../../../db/queries/credentials.ts";
import type { Queries } from "../../../../db/session.ts";
import type { Credential } from "../credentials.ts";
import { tokenDocument } from "../documents.ts";
import { changed, missing } from "./change.ts";

export async function createToken(q: Queries, { token }: { token: Credential }) {
  await insertCredential(q, token);
  const document = tokenDocument(token);
  const { name, role, expires_at } = document;
  return changed(document, { target: token.id, after: { name, role, expires_at } });
}

export async function revokeToken(q: Queries, { id }: { id: string }) {
  const token = await deleteToken(q, id);
  if (!token) return missing("token", id);
  return changed(tokenDocument(token), { target: id, before: { name: token.name, role: token.role } });
}
