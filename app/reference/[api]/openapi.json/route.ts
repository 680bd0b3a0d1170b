import { runningRuntime } from "@/app/reference/runtime.ts";

export const GET = async (request: Request) => (await runningRuntime()).references.fetch(request);
