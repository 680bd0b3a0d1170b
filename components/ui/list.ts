/** What a DataTable needs of a list. */
export interface List<Row> {
  /** Undefined until the first page has come. */
  rows: Row[] | undefined;
  error: Error | null;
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
