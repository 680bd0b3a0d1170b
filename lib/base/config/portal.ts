import { z } from "zod";
import { either, httpUrl } from "./fields.ts";

const logo = z
  .string()
  .trim()
  .regex(/^(https?:\/\/|\/|data:image\/)/i, "Expected an image's URL, its path on this host, or a data:image/ URL");

const color = z
  .string()
  .trim()
  .regex(/^#([0-9a-f]{3}){1,2}$/i, 'Expected a colour such as "#3b3fd8"');

const options = z.strictObject({ title: z.string().trim().min(1).max(100), logo, color, topUpUrl: httpUrl }).partial();

/** Undefined for an API without a portal. */
export const portalSchema = either((value) => typeof value === "boolean", z.boolean(), options)
  .transform((portal): z.output<typeof options> | undefined => (portal === true ? {} : portal || undefined))
  .optional();
