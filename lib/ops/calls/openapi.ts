import { z } from "zod";
import { defineCall } from "../call.ts";

export const openApiCalls = [
  defineCall("GET /openapi.json", {
    role: "viewer",
    summary: "Describe this API in OpenAPI 3.1",
    output: z.record(z.string(), z.unknown()),
    handler: async ({ openApi, incoming }) => (await openApi("ops", incoming)) ?? {},
  }),
];
