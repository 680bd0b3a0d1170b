"use client";

import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { iso } from "@/lib/base/util/time";
import { Dialog, type DialogProps } from "./dialog";
import { KeyValues } from "./facts";
import { describeFilter, type FilterField, labelOf, toField } from "./filter-fields";
import { formatTime, plural } from "./format";
import { withStartTime } from "./range";
import { useSite } from "./site";
import { Callout, Loaded } from "./states";
import { Form } from "./submit";
import type { Filters } from "./use-filters";

/** The list's filters with a fixed range of time, and the IDs of the selected rows if there are any. */
export type BulkFilter = { since?: string; until: string; ids?: string[] };

interface BulkActionProps extends Pick<DialogProps, "trigger" | "title" | "description"> {
  /** The same two that the list's FilterBar has. */
  filters: Pick<Filters, "values">;
  fields: readonly (string | FilterField)[];
  selected?: string[];
  /** As in "Purge 2 keys" and "2 keys will be purged". */
  words: { verb: string; done: string; one: string; many: string };
  danger?: boolean;
  count(filter: BulkFilter): Promise<{ count: number }>;
  onSubmit(filter: BulkFilter): Promise<unknown>;
  /** What it will do to each row. */
  children: ReactNode;
}

/** Changes all that a list's filters match, after a confirmation that names those filters and counts the rows. */
export function BulkAction({ trigger, title, description, ...props }: BulkActionProps) {
  return <Dialog {...{ trigger, title, description }}>{(close) => <Confirmation {...props} close={close} />}</Dialog>;
}

function Confirmation(props: Omit<BulkActionProps, "title"> & { close(): void }) {
  const { filters, fields, selected = [], words, danger, count, onSubmit, close, children } = props;
  const site = useSite();
  // Fixed when the dialog opens, so that what is changed is what was counted.
  const [{ filter, openedAt }] = useState(() => {
    const openedAt = Date.now();
    const { until: given, ...rest } = withStartTime(filters.values);
    const until = given && Date.parse(given) < openedAt ? given : iso(openedAt);
    return { openedAt, filter: { ...rest, until, ...(selected.length > 0 && { ids: selected }) } };
  });
  const counted = useQuery({ queryKey: [words.verb, filter], queryFn: () => count(filter), gcTime: 0 });
  const rows = (number: number) => plural(number, words.one, words.many);
  const named = fields.map(toField).flatMap((field) => {
    const value = describeFilter(field, filters.values, site);
    return value ? [[labelOf(field), value]] : [];
  });
  if (filter.ids) named.push(["Selected", rows(filter.ids.length)]);

  return (
    <Loaded query={counted}>
      {({ count }) => (
        <Form
          action={`${words.verb} ${rows(count)}`}
          danger={danger}
          disabled={count === 0}
          onCancel={close}
          onSubmit={() => onSubmit(filter).then(close)}
        >
          {named.length > 0 ? <KeyValues items={Object.fromEntries(named)} /> : <p>The list has no filter.</p>}
          {count === 0 ? (
            <Callout tone="neutral">
              None of the {words.many} that match can be {words.done}.
            </Callout>
          ) : (
            <Callout tone="warn" title={`${rows(count)} will be ${words.done}`}>
              {children}
            </Callout>
          )}
          {!filter.ids && (
            <p className="text-muted text-xs">Counted at {formatTime(openedAt)}. Any that arrive later are left out.</p>
          )}
        </Form>
      )}
    </Loaded>
  );
}
