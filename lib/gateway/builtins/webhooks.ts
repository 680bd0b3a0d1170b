import { z } from "zod";
import type { Config } from "../../base/config/resolve.ts";
import type { RouteOptions } from "../../base/config/route.ts";
import { decodeCursor, toPage } from "../../base/util/cursor.ts";
import {
  createdEndpointSchema,
  endpointInput,
  endpointSchema,
  newEndpoint,
  noSuchEndpoint,
  presentEndpoint,
  tooManyEndpoints,
} from "../../domain/webhooks/endpoints.ts";
import type { NodeParts } from "../../runtime/runtime.ts";

const listQuery = z.object({
  limit: z.coerce.number().int().min(1).max(200).default(50),
  cursor: z.string().optional(),
});

/** The `webhooks` builtin: customers create, list and delete their endpoints. */
export function webhookRoutes({ store, clock }: NodeParts, config: Config, path: string): Record<string, RouteOptions> {
  return {
    [`POST ${path}`]: {
      summary: "Create a webhook endpoint",
      body: endpointInput,
      example: { url: "https://example.com/webhooks" },
      response: createdEndpointSchema,
      responseStatus: 201,
      retrySafe: true,
      async handler({ body, customer, operationId }) {
        // Named after the operation, so that a rerun finds the endpoint that the first attempt made.
        const ids = { id: operationId.replace("op_", "whk_"), customerId: customer.id };
        const given = { ...ids, ...(body as z.output<typeof endpointInput>) };
        const endpoint = await store.write.createEndpoint(newEndpoint(config, given, clock.now()));
        if (!endpoint) throw tooManyEndpoints();
        return { status: 201, body: { ...presentEndpoint(endpoint), secret: endpoint.secret } };
      },
    },
    [`GET ${path}`]: {
      summary: "List webhook endpoints",
      query: listQuery,
      response: z.object({ data: z.array(endpointSchema), has_more: z.boolean(), next_cursor: z.string().nullable() }),
      async handler({ query, customer }) {
        const { limit, cursor } = query as unknown as z.output<typeof listQuery>;
        const scope = `${customer.id} webhooks`;
        const before = decodeCursor(scope, cursor);
        const endpoints = await store.read.getEndpoints({ customerId: customer.id, before });
        return { body: toPage(endpoints, { scope, limit }, ({ id }) => id, presentEndpoint) };
      },
    },
    [`DELETE ${path}/:id`]: {
      summary: "Delete a webhook endpoint",
      response: z.object({ id: z.string(), deleted: z.literal(true) }),
      retrySafe: true,
      async handler({ params: { id = "" }, customer }) {
        const deleted = await store.write.deleteEndpoint({ customerId: customer.id, endpointId: id, now: clock.now() });
        if (!deleted) throw noSuchEndpoint();
        return { body: { id, deleted: true } };
      },
    },
  };
}
