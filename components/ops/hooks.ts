"use client";

import { keepPreviousData, useInfiniteQuery, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { toast } from "sonner";
import type { OpsCallName, OpsItem, OpsOutput } from "@/lib/ops/types";
import { callOps, newIdempotencyKey, type OpsArgs, type OpsError, type OpsQuery } from "./client";

export type ReadName = Extract<OpsCallName, `GET ${string}`>;
export type WriteName = Exclude<OpsCallName, ReadName>;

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

/** `useOps("GET /customers/:id", { id })`. With `keepPrevious`, the last answer stays up while other args load. */
export function useOps<Name extends ReadName>(
  name: Name,
  args?: OpsQuery<Name>,
  { enabled, refreshMs, refreshWhile, keepPrevious, staleMs }: ItemOptions<OpsOutput<Name>> = {},
) {
  return useQuery<OpsOutput<Name>, OpsError>({
    queryKey: [name, args ?? {}],
    queryFn: ({ signal }) => callOps(name, args, { signal }),
    enabled,
    refetchInterval: ({ state: { data } }) => (!refreshWhile || (data && refreshWhile(data)) ? refreshMs : false),
    staleTime: staleMs,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
}

/** What a DataTable needs of a list. */
export interface List<Row> {
  /** Undefined until the first page has come. */
  rows: Row[] | undefined;
  error: OpsError | null;
  /** The rows are those of the filters before. */
  stale: boolean;
  hasMore: boolean;
  loadingMore: boolean;
  /** Where a search of a large table paused, short of a full page. */
  searchedBackTo?: string | null;
  live: boolean;
  paused: boolean;
  loadMore(): void;
  refetch(): void;
  /** Stops refreshes from moving the rows. */
  hold(held: boolean): void;
}

interface Page<Row> {
  data: Row[];
  next_cursor?: string | null;
  searched_back_to?: string | null;
}

const MAX_EMPTY_PAGES = 40;

/** A list, paged by cursor. */
export function useOpsList<Name extends ReadName>(
  name: Name,
  args?: OpsQuery<Name>,
  { enabled, refreshMs }: ReadOptions = {},
): List<OpsItem<Name>> {
  const [held, hold] = useState(false);
  // Someone who has loaded older pages is reading them, and a refresh would fetch every one again.
  const moves = (data?: { pages: unknown[] }) => !held && (data?.pages.length ?? 0) <= 1;
  const query = useInfiniteQuery<Page<OpsItem<Name>>, OpsError>({
    queryKey: [name, args ?? {}, "pages"],
    queryFn: ({ pageParam: cursor, signal }) =>
      callOps(name, { ...args, cursor }, { signal }) as Promise<Page<OpsItem<Name>>>,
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

/**
 * A write, after which everything on the page is read again. `mutateAsync` rejects, for a Form or a Confirm to show
 * why; `mutate` shows its failure as a toast. `success` is the toast for a success.
 */
export function useOpsMutation<Name extends WriteName>(
  name: Name,
  { success }: { success?: string | ((output: OpsOutput<Name>) => string) } = {},
) {
  const client = useQueryClient();
  // The same write after a lost answer reuses its key, so that a second click can't do it twice.
  const unanswered = useRef<{ sent: string; key: string }>(null);
  const mutation = useMutation<OpsOutput<Name>, OpsError, OpsArgs<Name>>({
    async mutationFn(args) {
      const sent = JSON.stringify(args);
      const key = unanswered.current?.sent === sent ? unanswered.current.key : newIdempotencyKey();
      unanswered.current = null;
      return callOps(name, args, { headers: { "idempotency-key": key } }).catch((error: OpsError) => {
        if (error.status === 0 || error.status >= 500) unanswered.current = { sent, key };
        throw error;
      });
    },
    onSuccess(output) {
      if (success) toast.success(typeof success === "string" ? success : success(output));
    },
    onSettled: () => void client.invalidateQueries(),
  });
  const mutate: typeof mutation.mutate = (...[args, options]) =>
    mutation.mutate(args as OpsArgs<Name>, { onError: ({ message }) => toast.error(message), ...options });
  return { ...mutation, mutate };
}
