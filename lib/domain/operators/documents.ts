import type { Row } from "../../../db/tables/index.ts";
import { iso, isoOrNull } from "../../base/util/time.ts";
import type { Credential } from "./credentials.ts";

export const userDocument = ({ id, email, role, createdAt, lastSignInAt }: Row<"users">) => ({
  id,
  email,
  role,
  created_at: iso(createdAt),
  last_sign_in_at: isoOrNull(lastSignInAt),
});

export const tokenDocument = ({ id, name, role, hint, createdAt, expiresAt }: Credential) => ({
  id,
  name,
  role,
  hint,
  created_at: iso(createdAt),
  expires_at: isoOrNull(expiresAt),
});
