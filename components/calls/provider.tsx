"use client";

import { MutationCache, QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { CallError } from "./client";

function createClient() {
  // A session that has ended, or has lost its role, can show first as some other call's refusal.
  const onError = (error: Error) => {
    if (error instanceof CallError && [401, 403].includes(error.status)) {
      client.invalidateQueries({ queryKey: ["GET /session"] });
    }
  };
  const client: QueryClient = new QueryClient({
    queryCache: new QueryCache({ onError }),
    mutationCache: new MutationCache({ onError }),
    // A browser that is offline may still reach a server on its own machine.
    defaultOptions: {
      queries: {
        networkMode: "always",
        retry: (failures, error) => failures < 1 && error instanceof CallError && error.status === 0,
      },
      mutations: { networkMode: "always" },
    },
  });
  return client;
}

export function CallsProvider({ children }: { children: ReactNode }) {
  const [client] = useState(createClient);
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}
