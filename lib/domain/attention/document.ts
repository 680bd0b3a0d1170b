import { z } from "zod";
import type { Row } from "../../../db/tables/index.ts";
import { timestamp } from "../../base/fields.ts";
import { iso } from "../../base/util/time.ts";
import { describeType } from "./types.ts";

export const attentionSchema = z.object({
  id: z.string(),
  type: z.string().describe("Such as keys.held or upstream.down."),
  api: z.string().nullable().describe("Null if it concerns the whole gateway."),
  subject: z.string().nullable().describe("Such as a route or a backend."),
  severity: z.enum(["error", "warning"]),
  dismissible: z.boolean().describe("An event stays until it is dismissed. Any other item clears by itself."),
  title: z.string(),
  advice: z.string(),
  count: z.int(),
  detail: z.string().nullable().describe("Of the latest example, as are the two IDs."),
  customer_id: z.string().nullable(),
  request_id: z.string().nullable(),
  nodes: z.array(z.string()).describe("The nodes that observe it, if it is a condition."),
  first_at: timestamp,
  last_at: timestamp,
});

export function attentionDocument(item: Row<"attention">): z.output<typeof attentionSchema> {
  const { kind, severity, title, advice } = describeType(item.type);
  return {
    id: item.id,
    type: item.type,
    api: item.api || null,
    subject: item.subject || null,
    severity,
    dismissible: kind === "event",
    title: title(item),
    advice,
    count: item.count,
    detail: item.detail,
    customer_id: item.customerId,
    request_id: item.requestId,
    nodes: Object.keys(item.nodes),
    first_at: iso(item.firstAt),
    last_at: iso(item.lastAt),
  };
}
