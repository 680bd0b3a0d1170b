"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRef } from "react";
import { toast } from "sonner";
import { showRefusal } from "@/components/ui/refusal";
import { type CallError, type CallTypes, type Client, newIdempotencyKey } from "./client";

export const FORM_KEY_PREFIX = "oncegate-form-";

export function writeHook<Calls extends CallTypes<Calls>>({ call }: Client<Calls>) {
  /**
   * A write, after which everything on the page is read again. `mutateAsync` rejects, for a Form or a Confirm to show
   * why; `mutate` shows its failure as a toast that stays. `success` is the toast for a success.
   */
  function useWrite<Name extends Exclude<keyof Calls & string, `GET ${string}`>>(
    name: Name,
    { success }: { success?: string | ((output: Calls[Name]["output"]) => string) } = {},
  ) {
    const client = useQueryClient();
    // The same write after a lost answer reuses its key, so that a second click can't do it twice.
    const unanswered = useRef<{ sent: string; key: string }>(null);
    const mutation = useMutation<Calls[Name]["output"], CallError, Calls[Name]["args"]>({
      async mutationFn(args) {
        const sent = JSON.stringify(args);
        const key = unanswered.current?.sent === sent ? unanswered.current.key : FORM_KEY_PREFIX + newIdempotencyKey();
        unanswered.current = null;
        return call(name, args as object, { headers: { "idempotency-key": key } }).catch((error: CallError) => {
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
      void mutation.mutateAsync(args as Calls[Name]["args"], options).catch(showRefusal);
    return { ...mutation, mutate };
  }

  return useWrite;
}
