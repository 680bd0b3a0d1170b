"use client";

import { type FormEvent, type ReactNode, use, useRef, useState } from "react";
import { Button } from "./button";
import { type FormStatus, FormStatusContext, refusalInWords, showRefusal } from "./refusal";
import { Callout } from "./states";

export interface FormProps {
  /** The submit button's words: say what it does. */
  action: string;
  danger?: boolean;
  disabled?: boolean;
  /**
   * For a form that shows stored values. `onSubmit` then gets only the fields that were touched, so that the others
   * cannot undo what has changed since the form opened. If none was, it gets the field named here, or is not called.
   */
  edit?: true | { otherwise: string };
  /** Gets the named controls' values. A rejection is shown in the form. */
  onSubmit(values: Record<string, string>): unknown;
  onCancel?(): void;
  children?: ReactNode;
}

function readValues(form: HTMLFormElement, edit: FormProps["edit"], touched: Set<string>): Record<string, string> {
  const data = new FormData(form);
  const names = !edit ? data.keys() : touched.size > 0 ? touched : edit !== true && [edit.otherwise];
  if (!names) throw new Error("Nothing has been changed.");
  // A checkbox that was unticked has no entry.
  return Object.fromEntries([...names].map((name) => [name, String(data.get(name) ?? "")]));
}

/** Fields, the error of the last try, and the buttons. */
export function Form({ action, danger, disabled, edit, onSubmit, onCancel, children }: FormProps) {
  const [{ busy, error }, setStatus] = useState<FormStatus>({});
  const dialog = use(FormStatusContext);
  const touched = useRef(new Set<string>());

  function report(status: FormStatus) {
    setStatus(status);
    if (dialog) dialog.current = status;
  }

  function touch({ target }: FormEvent) {
    const { name } = target as HTMLInputElement;
    if (name) touched.current.add(name);
  }

  async function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    event.stopPropagation();
    const form = event.currentTarget;
    report({ busy: true });
    try {
      await onSubmit(readValues(form, edit, touched.current));
      touched.current.clear();
      report({ done: true });
    } catch (error) {
      if (form.isConnected) report({ error: refusalInWords(error, form) });
      else showRefusal(error);
    }
  }

  return (
    // Sent before the page's script has loaded, a GET would put a password in the URL.
    <form method="post" onSubmit={submit} onInput={touch} className="grid grid-cols-1 gap-4">
      {children}
      {error && <Callout tone="bad">{error}</Callout>}
      <div className="flex justify-end gap-2">
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button type="submit" variant={danger ? "danger" : "primary"} busy={busy} disabled={disabled}>
          {action}
        </Button>
      </div>
    </form>
  );
}
