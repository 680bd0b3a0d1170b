import { gateway } from "@/app/gateway.ts";

export const GET = (request: Request) => gateway().fetch(request);
