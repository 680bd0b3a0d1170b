import type { KeyboardEvent, MouseEvent, ReactNode } from "react";
import { cx } from "./cx";
import { None } from "./values";

export interface Column<Row> {
  /** Empty for a column of buttons. */
  header: string;
  cell(row: Row): ReactNode;
  align?: "right";
  /** Takes the spare width, and is cut short with an ellipsis: for paths, keys and other text of any length. */
  grow?: boolean;
  /** Left out on a phone, or on anything narrower than a laptop. */
  hideBelow?: "md" | "xl";
  className?: string;
}

interface Check {
  checked: boolean;
  onChange(checked: boolean): void;
}

interface LineProps<Row> {
  columns: Column<Row>[];
  /** On a phone, each row becomes a block of labelled values. */
  stacked: boolean;
  check?: Check;
}

const HIDDEN = { md: "max-md:hidden", xl: "max-xl:hidden" };
const CELL = "px-2.5 py-2 first:pl-4 last:pr-4";
const STACKED_ROW =
  "max-md:border-line-strong max-md:grid max-md:grid-cols-2 max-md:gap-x-4 max-md:gap-y-2 max-md:px-4 max-md:py-3";
const STACKED_CELL =
  "max-md:w-auto max-md:min-w-0 max-md:max-w-none max-md:p-0! max-md:text-left max-md:whitespace-normal max-md:wrap-anywhere " +
  "max-md:before:block max-md:before:font-normal max-md:before:text-muted max-md:before:text-xs max-md:before:content-[attr(data-label)]";

const placement = <Row,>({ align, hideBelow }: Column<Row>) =>
  cx(CELL, align ? "text-right tabular-nums" : "text-left", hideBelow && HIDDEN[hideBelow]);

const Tick = ({ label, checked, onChange }: Check & { label: string }) => (
  <input
    type="checkbox"
    aria-label={label}
    checked={checked}
    onChange={(event) => onChange(event.target.checked)}
    className="block size-4 accent-accent"
  />
);

export function TableHead<Row>({ columns, stacked, check }: LineProps<Row>) {
  return (
    <thead className={cx("border-b bg-canvas", stacked && "max-md:hidden")}>
      <tr>
        {check && (
          <th className={cx(CELL, "w-0")}>
            <Tick label="Select all" {...check} />
          </th>
        )}
        {columns.map((column) => (
          <th key={column.header} scope="col" className={cx("eyebrow whitespace-nowrap", placement(column))}>
            {column.header || <span className="sr-only">Actions</span>}
          </th>
        ))}
      </tr>
    </thead>
  );
}

export function TableRow<Row>(props: LineProps<Row> & { row: Row; id: string; open?(newTab: boolean): unknown }) {
  const { row, id, columns, stacked, check, open } = props;

  function onClick({ target, currentTarget, metaKey, ctrlKey }: MouseEvent) {
    // A cell's dialog is elsewhere in the document, yet React sends its clicks here.
    const onRow = target instanceof Element && currentTarget.contains(target);
    if (!onRow || target.closest("a, button, input, select, label") || getSelection()?.toString()) return;
    open?.(metaKey || ctrlKey);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget) return;
    if (event.key === "Enter") open?.(event.metaKey || event.ctrlKey);
    else if (event.key === "x") check?.onChange(!check.checked);
    else return;
    event.preventDefault();
  }

  return (
    <tr
      data-row={id}
      tabIndex={open ? 0 : -1}
      onClick={onClick}
      onKeyDown={onKeyDown}
      className={cx(
        "scroll-my-16 -outline-offset-2",
        open && "cursor-pointer hover:bg-sunken/60",
        check?.checked && "bg-accent-soft/60",
        stacked && STACKED_ROW,
      )}
    >
      {check && (
        <td className={cx(CELL, stacked && "max-md:col-span-2 max-md:p-0!")}>
          <Tick label={`Select ${id}`} {...check} />
        </td>
      )}
      {columns.map((column) => (
        <td
          key={column.header}
          data-label={column.header}
          className={cx(
            placement(column),
            column.grow ? "w-1/3 min-w-32 max-w-0 truncate" : "max-w-64 truncate",
            stacked && [
              STACKED_CELL,
              column.grow ? "max-md:col-span-2 max-md:whitespace-nowrap" : "max-md:overflow-visible",
            ],
            column.className,
          )}
        >
          {column.cell(row) ?? (column.header && <None />)}
        </td>
      ))}
    </tr>
  );
}
