"use client";

import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { toast } from "sonner";
import { downloadCsv, type OpsQuery } from "@/components/ops/client";
import type { ReadName } from "@/components/ops/hooks";
import { Button, type ButtonProps } from "./button";

/** `<CsvButton call="GET /requests" args={filters.query} />` */
export function CsvButton<Name extends ReadName>(props: ButtonProps & { call: Name; args: OpsQuery<Name> }) {
  const { call, args, children = "Export CSV", ...button } = props;
  const download = useMutation({
    mutationFn: () => downloadCsv(call, args),
    onError: ({ message }) => toast.error(message),
  });
  return (
    <Button icon={Download} busy={download.isPending} onClick={() => download.mutate()} {...button}>
      {children}
    </Button>
  );
}
