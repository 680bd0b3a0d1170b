import { createContext, type RefObject, useEffect, useRef } from "react";
import { toast } from "sonner";
import { humanize } from "./format";

interface Refusal {
  problem?: { fields?: { field: string; message: string }[] };
}

/** The control that a field such as `pools.write.limit` was typed into. */
function controlOf(field: string, form?: HTMLFormElement) {
  const controls = [...(form?.querySelectorAll<HTMLInputElement>("[name]") ?? [])];
  return controls.find(({ name }) => name === field) ?? controls.find(({ name }) => field.endsWith(`.${name}`));
}

/** Why something failed, with each field under the label that the form gives it. */
export function refusalInWords(error: unknown, form?: HTMLFormElement): string {
  const fields = (error as Refusal | null)?.problem?.fields;
  if (!fields?.length) return error instanceof Error ? error.message : String(error);
  const sentences = fields.map(({ field, message }) => {
    const label = controlOf(field, form)?.labels?.[0]?.textContent ?? humanize(field.replaceAll(".", " "));
    return `${label}: ${message.replace(/\.$/, "")}.`;
  });
  return sentences.join(" ");
}

/** For a refusal that has no form to be shown in. It stays until it is closed. */
export function showRefusal(error: unknown): void {
  const description = refusalInWords(error);
  toast.error("That was not done", { description, duration: Number.POSITIVE_INFINITY, closeButton: true });
}

/** What the form in a dialog is doing: waiting for an answer, done, or showing a refusal. */
export interface FormStatus {
  busy?: boolean;
  done?: boolean;
  error?: string;
}

export const FormStatusContext = createContext<RefObject<FormStatus> | null>(null);

/**
 * A refresh can take a button off the page, and its open dialog with it: someone else has just resolved the key, say.
 * That looks like a success, so this says what happened instead.
 */
export function useRefusalOnRemoval(isOpen: boolean): RefObject<FormStatus> {
  const status = useRef<FormStatus>({});
  const openAt = useRef<string>(null);
  useEffect(() => {
    openAt.current = isOpen ? location.href : null;
    status.current = {};
  }, [isOpen]);
  useEffect(
    () => () => {
      const { busy, done, error = "It was changed from elsewhere while the dialog was open." } = status.current;
      if (openAt.current === location.href && !busy && !done) showRefusal(error);
    },
    [],
  );
  return status;
}
