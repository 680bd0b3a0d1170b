"use client";

import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { toast } from "sonner";
import { Button, type ButtonProps } from "./button";

/** `<CsvButton download={() => downloadCsv("GET /requests", filters.values)} />` */
export function CsvButton({
  download,
  children = "Export CSV",
  ...button
}: ButtonProps & { download(): Promise<void> }) {
  const { mutate, isPending } = useMutation({ mutationFn: download, onError: ({ message }) => toast.error(message) });
  return (
    <Button icon={Download} busy={isPending} onClick={() => mutate()} {...button}>
      {children}
    </Button>
  );
}
