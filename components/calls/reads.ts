"use client";

import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { List } from "@/components/ui/list";
import type { CallError, CallTypes, Client, Query } from "./client";

interface ReadOptions {
  enabled?: boolean;
  /** Asks again at this interval while the tab is in view. */
  refreshMs?: number | false;
}

interface ItemOptions<Data> extends ReadOptions {
  /** Limits `refreshMs` to the time in which there is something to wait for. */
  refreshWhile?(data: Data): boolean;
  keepPrevious?: boolean;
  staleMs?: number;
}

interface Page<Row> {
  data: Row[];
  next_cursor?: string | null;
  searched_back_to?: string | null;
}

const MAX_EMPTY_PAGES = 40;

export function readHooks<Calls extends CallTypes<Calls>>({ call }: Client<Calls>) {
  /** `useRead("GET /customers/:id", { id })`. With `keepPrevious`, the last answer stays up while other args load. */
  function useRead<Name extends keyof Calls & `GET ${string}`>(
    name: Name,
    args?: Query<Calls[Name]["args"]>,
    { enabled, refreshMs, refreshWhile, keepPrevious, staleMs }: ItemOptions<Calls[Name]["output"]> = {},
  ) {
    return useQuery<Calls[Name]["output"], CallError>({
      queryKey: [name, args ?? {}],
      queryFn: ({ signal }) => call(name, args, { signal }),
      enabled,
      refetchInterval: ({ state: { data } }) => (!refreshWhile || (data && refreshWhile(data)) ? refreshMs : false),
      staleTime: staleMs,
      placeholderData: keepPrevious ? keepPreviousData : undefined,
    });
  }

  /** A list, paged by cursor. */
  function useList<Name extends keyof Calls & `GET ${string}`>(
    name: Name,
    args?: Query<Calls[Name]["args"]>,
    { enabled, refreshMs }: ReadOptions = {},
  ): List<Calls[Name]["item"]> {
    const [held, hold] = useState(false);
    // Someone who has loaded older pages is reading them, and a refresh would fetch every one again.
    const moves = (data?: { pages: unknown[] }) => !held && (data?.pages.length ?? 0) <= 1;
    const query = useInfiniteQuery<Page<Calls[Name]["item"]>, CallError>({
      queryKey: [name, args ?? {}, "pages"],
      queryFn: ({ pageParam: cursor, signal }) =>
        call(name, { ...args, cursor }, { signal }) as Promise<Page<Calls[Name]["item"]>>,
      initialPageParam: undefined,
      getNextPageParam: (page) => page.next_cursor,
      enabled,
      refetchInterval: ({ state }) => moves(state.data) && (refreshMs ?? false),
      refetchOnWindowFocus: ({ state }) => moves(state.data),
      placeholderData: keepPreviousData,
    });
    return {
      rows: query.data?.pages.flatMap((page) => page.data),
      error: query.error,
      stale: query.isPlaceholderData,
      hasMore: query.hasNextPage,
      loadingMore: query.isFetchingNextPage,
      searchedBackTo: query.data?.pages.at(-1)?.searched_back_to,
      live: !!refreshMs,
      paused: !moves(query.data),
      async loadMore() {
        // A search can pause many times before it finds a row.
        for (let step = 0; step < MAX_EMPTY_PAGES; step++) {
          const { data, hasNextPage, isError } = await query.fetchNextPage();
          if (isError || !hasNextPage || data?.pages.at(-1)?.data.length) return;
        }
      },
      refetch: () => void query.refetch(),
      hold,
    };
  }

  return { useRead, useList };
}
