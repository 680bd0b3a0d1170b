import { monthSpend } from "./month-spend.ts";
import type { Upgrade } from "./steps.ts";

// The generator reads these three lists, so that it does not repeat what the first steps do.
export const RENAMED_TABLES: [from: string, to: string][] = [];
export const RENAMED_COLUMNS: [table: string, from: string, to: string][] = [];
export const RETYPED_COLUMNS: [table: string, column: string][] = [];

/** From the store of 0.1.0. */
export const FORMAT_2: Upgrade = {
  before: [],
  after: [monthSpend],
};
