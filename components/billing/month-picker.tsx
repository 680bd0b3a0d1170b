import { ChevronLeft, ChevronRight } from "lucide-react";
import { IconButton } from "@/components/ui";
import { monthOf, monthSpan } from "@/lib/base/util/time";

const MONTH_NAME = new Intl.DateTimeFormat("en", { month: "long", year: "numeric", timeZone: "UTC" });

export const monthName = (month: string) => MONTH_NAME.format(monthSpan(month).start);

/** The month that a URL asks for, or else this one. */
export const readMonth = (asked = "") => (/^2\d{3}-(0[1-9]|1[0-2])$/.test(asked) ? asked : monthOf(Date.now()));

/** Steps from `first`, if there is one, up to this month. */
export function MonthPicker({
  month,
  first = "",
  onPick,
}: {
  month: string;
  first?: string;
  onPick(month: string): void;
}) {
  const { start, end } = monthSpan(month);
  return (
    <div className="flex items-center rounded-md border border-line-strong bg-surface">
      <IconButton
        label="Previous month"
        icon={ChevronLeft}
        className="h-7.5"
        disabled={month <= first}
        onClick={() => onPick(monthOf(start - 1))}
      />
      <span aria-live="polite" className="w-32 text-center font-medium">
        {monthName(month)}
      </span>
      <IconButton
        label="Next month"
        icon={ChevronRight}
        className="h-7.5"
        disabled={month >= monthOf(Date.now())}
        onClick={() => onPick(monthOf(end))}
      />
    </div>
  );
}
