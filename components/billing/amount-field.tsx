"use client";

import type { ComponentProps, ReactNode } from "react";
import { Field, Input, useSite } from "@/components/ui";
import { decimalAmount, formatAmount, parseAmount, unitName } from "@/lib/base/util/amounts";

const useUnit = (api: string | null) => useSite().apis.find(({ name }) => name === api)?.unit ?? "credits";

/** Turns what was typed into an `AmountField` into whole units, or throws what the form should say. */
export function useAmountReader(api: string | null, { least }: { least: 0 | 1 } = { least: 1 }) {
  const unit = useUnit(api);
  return (typed = "") => {
    const amount = parseAmount(typed, unit);
    if (amount !== undefined && amount >= least) return amount;
    throw new Error(`Enter an amount${least > 0 ? " above zero" : ""}, in steps of ${formatAmount(1, unit)}.`);
  };
}

interface AmountFieldProps extends Omit<ComponentProps<"input">, "defaultValue"> {
  api: string | null;
  label?: string;
  hint?: ReactNode;
  /** In whole units. */
  initial?: number | null;
}

/** An amount as people write it in the API's unit, such as 12.50. */
export function AmountField({ api, label = "Amount", hint, initial = null, ...input }: AmountFieldProps) {
  const unit = useUnit(api);
  return (
    <Field label={`${label} in ${unitName(unit)}`} hint={hint}>
      <Input
        name="amount"
        inputMode="decimal"
        required
        defaultValue={initial === null ? undefined : decimalAmount(initial, unit)}
        {...input}
      />
    </Field>
  );
}
