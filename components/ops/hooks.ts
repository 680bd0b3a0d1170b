"use client";

import { createClient } from "@/components/calls/client";
import { readHooks } from "@/components/calls/reads";
import { writeHook } from "@/components/calls/writes";
import type { OpsCalls } from "@/lib/ops/types";

const client = createClient<OpsCalls>({
  path: () => "/api/ops/v1",
  unreachable: "Oncegate cannot be reached. Check that it is running, and your connection.",
});

export const { call: callOps, downloadCsv } = client;
export const { useRead: useOps, useList: useOpsList } = readHooks<OpsCalls>(client);
export const useOpsMutation = writeHook<OpsCalls>(client);
