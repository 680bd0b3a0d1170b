"use client";

import { useRouter } from "next/navigation";
import { useQueryState } from "nuqs";
import { type ReactNode, useRef } from "react";
import { Button } from "./button";
import { cx } from "./cx";
import { SidePanel } from "./dialog";
import { plural } from "./format";
import type { List } from "./list";
import { Empty, Failure, Loading } from "./states";
import { type Column, TableHead, TableRow } from "./table-row";
import { useHold } from "./use-hold";
import { Time } from "./values";

interface DataTableProps<Row> {
  label: string;
  columns: Column<Row>[];
  /** From `useOpsList`: brings paging and the loading and error states. */
  list?: List<Row>;
  /** In place of `list`, for rows that are all at hand. */
  rows?: readonly Row[];
  /** By default the row's `id`. */
  rowId?(row: Row): string;
  /** A row opens this page, */
  href?(row: Row): string | undefined;
  /** or a side panel, with `?open=<id>` in the URL. A shared link may name a row that is not loaded. */
  panel?: { title: string; render(id: string, row: Row | undefined): ReactNode };
  /** Adds checkboxes. */
  selection?: { ids: readonly string[]; onChange(ids: string[]): void };
  /** An `<Empty>` that gives the next step. */
  empty?: ReactNode;
}

/** The ID of the row whose side panel is open. */
const useOpenRow = () => useQueryState("open", { history: "push" });

const ownId = (row: object, index: number) => String("id" in row ? row.id : index);

export function DataTable<Row extends object>(props: DataTableProps<Row>) {
  const { label, columns, list, rows = list?.rows, rowId = ownId, href, panel, selection, empty } = props;
  const router = useRouter();
  const [openId, setOpenId] = useOpenRow();
  const frame = useRef<HTMLDivElement>(null);
  useHold(frame, !!selection?.ids.length || (!!panel && !!openId), list?.hold);

  const entries = rows?.map((row, index) => ({ row, id: rowId(row, index) })) ?? [];
  const selected = new Set(selection?.ids);
  const stacked = columns.length > 3;

  function opener(row: Row, id: string) {
    const path = href?.(row);
    if (path) return (newTab: boolean) => (newTab ? window.open(path) : router.push(path));
    return panel && (() => setOpenId(id));
  }

  const toggle = (ids: string[]) =>
    selection && {
      checked: ids.every((id) => selected.has(id)),
      onChange: (checked: boolean) =>
        selection.onChange([...selection.ids.filter((id) => !ids.includes(id)), ...(checked ? ids : [])]),
    };

  return (
    <>
      <div
        ref={frame}
        className="min-w-0 overflow-clip rounded-lg border bg-surface in-data-card:rounded-none in-data-card:border-0"
      >
        {entries.length > 0 && (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
          <div tabIndex={0} className="relative overflow-x-auto -outline-offset-2">
            <table aria-label={label} aria-busy={list?.stale} className={cx("w-full", stacked && "max-md:block")}>
              <TableHead columns={columns} stacked={stacked} check={toggle(entries.map(({ id }) => id))} />
              <tbody className={cx("divide-y", stacked && "max-md:block")}>
                {entries.map(({ row, id }) => (
                  <TableRow key={id} {...{ row, id, columns, stacked }} open={opener(row, id)} check={toggle([id])} />
                ))}
              </tbody>
            </table>
          </div>
        )}
        {list?.error ? (
          <Failure error={list.error} retry={list.refetch} />
        ) : !rows ? (
          <Loading />
        ) : (
          rows.length === 0 && !list?.hasMore && (empty ?? <Empty title="Nothing here yet" />)
        )}
        {list && (list.hasMore || (list.live && entries.length > 0)) && <Footer list={list} />}
      </div>
      {panel && openId && (
        <SidePanel title={panel.title} onClose={() => setOpenId(null)}>
          {panel.render(openId, entries.find(({ id }) => id === openId)?.row)}
        </SidePanel>
      )}
    </>
  );
}

function Footer({ list }: { list: List<unknown> }) {
  return (
    <div className="flex min-h-10 items-center justify-between gap-3 border-t px-4 py-1.5 text-muted text-xs">
      <span>
        {plural(list.rows?.length ?? 0, "row")}
        {list.searchedBackTo && (
          <>
            {" "}
            · searched back to <Time at={list.searchedBackTo} />
          </>
        )}
        {list.live && (list.paused ? " · paused while you read" : " · updating")}
      </span>
      {list.hasMore && (
        <Button size="sm" busy={list.loadingMore} onClick={list.loadMore}>
          {list.searchedBackTo ? "Search further back" : "Load more"}
        </Button>
      )}
    </div>
  );
}
