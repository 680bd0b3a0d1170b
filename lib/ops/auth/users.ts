import { z } from "zod";
import type { Row } from "../../../db/tables/index.ts";
import { ROLES, type Role } from "../../../db/vocabulary.ts";
import { oneOf, text } from "../../base/fields.ts";
import { newId } from "../../base/util/ids.ts";
import { hashPassword } from "./passwords.ts";

export const email = text.toLowerCase().regex(/^[^\s@]+@[^\s@]+$/, "Expected an email address");
export const role = oneOf(ROLES);
/** What someone types to prove who they are. Only a new password must be long enough. */
export const givenPassword = z.string().max(1000);
export const newPassword = givenPassword.min(8, "Use at least 8 characters");

export const userInput = z.strictObject({ email, password: newPassword, role });

export async function newUser(
  given: { email: string; password: string; role: Role },
  now: number,
): Promise<Row<"users">> {
  const { email, password, role } = given;
  const passwordHash = await hashPassword(password);
  return { id: newId("usr", now), email, role, passwordHash, createdAt: now, lastSignInAt: null };
}
