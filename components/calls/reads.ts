"use client";

import { type QueryKey, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { List } from "@/components/ui/list";
import type { CallError, CallTypes, Client, Query } from "./client";
import { refreshInterval, timed } from "./pace";

interface ReadOptions {
  enabled?: boolean;
  /** Every read is repeated while the tab is in view, by default every few seconds. */
  refreshMs?: number | false;
}

interface ItemOptions<Data> extends ReadOptions {
  /** Limits `refreshMs` to the time in which there is something to wait for. The default pace follows. */
  refreshWhile?(data: Data): boolean;
  keepPrevious?: boolean;
  /** For what seldom changes: it is read only this often, however many parts of the page want it. */
  staleMs?: number;
}

interface Page<Row> {
  data: Row[];
  next_cursor?: string | null;
  searched_back_to?: string | null;
}

const MAX_EMPTY_PAGES = 40;

/** These say whose data it is and in which unit, so one answer must never stand in for another across them. */
const SUBJECT = ["id", "api", "customer", "month"];

/** Keeps the last answer up while other args load, if it is about the same subject. */
const previousFor =
  (args: unknown) =>
  <Data>(data: Data | undefined, previous?: { queryKey: QueryKey }) => {
    const [now, before] = [args, previous?.queryKey[1]].map((given) => new Map(Object.entries(given ?? {})));
    return SUBJECT.every((name) => now?.get(name) === before?.get(name)) ? data : undefined;
  };

export function readHooks<Calls extends CallTypes<Calls>>({ call }: Client<Calls>) {
  /** `useRead("GET /customers/:id", { id })`. With `keepPrevious`, the last answer stays up while other args load. */
  function useRead<Name extends keyof Calls & `GET ${string}`>(
    name: Name,
    args?: Query<Calls[Name]["args"]>,
    { enabled, refreshMs, refreshWhile, keepPrevious, staleMs }: ItemOptions<Calls[Name]["output"]> = {},
  ) {
    return useQuery<Calls[Name]["output"], CallError>({
      queryKey: [name, args ?? {}],
      queryFn: ({ signal }) => timed(name, call(name, args, { signal })),
      enabled,
      refetchInterval: ({ state: { data } }) =>
        refreshInterval(name, !refreshWhile || (data && refreshWhile(data)) ? (refreshMs ?? staleMs) : undefined),
      staleTime: staleMs,
      placeholderData: keepPrevious ? previousFor(args) : undefined,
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
        timed(name, call(name, { ...args, cursor }, { signal })) as Promise<Page<Calls[Name]["item"]>>,
      initialPageParam: undefined,
      getNextPageParam: (page) => page.next_cursor,
      enabled,
      refetchInterval: ({ state }) => moves(state.data) && refreshInterval(name, refreshMs),
      refetchOnWindowFocus: ({ state }) => moves(state.data),
      placeholderData: previousFor(args),
    });
    return {
      rows: query.data?.pages.flatMap((page) => page.data),
      error: query.error,
      stale: query.isPlaceholderData,
      hasMore: query.hasNextPage,
      loadingMore: query.isFetchingNextPage,
      searchedBackTo: query.data?.pages.at(-1)?.searched_back_to,
      live: !!refreshMs || (query.data?.pages.length ?? 0) > 1,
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
