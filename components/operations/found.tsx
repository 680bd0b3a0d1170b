import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import type { CallError } from "@/components/ops";
import { Card, Empty, Loaded, Page } from "@/components/ui";

interface FoundProps<Data> {
  query: { data: Data | undefined; error: CallError | null; refetch(): unknown };
  back: { href: string; label: string };
  title: string;
  /** The heading over the server's reason for a 404. */
  missing: string;
  /** Where else to look. */
  action?: ReactNode;
  children(data: Data): ReactNode;
}

/** A page for something that may be gone for a good reason, which the server gives. That is an answer, not a fault. */
export function Found<Data>({ query, back, title, missing, action, children }: FoundProps<Data>) {
  const reason = query.error?.status === 404 && query.error.message;
  if (query.data !== undefined && !reason) return children(query.data);
  return (
    <Page back={back} title={title}>
      <Card flush>
        {reason ? (
          <Empty icon={SearchX} title={missing} action={action}>
            {reason}
          </Empty>
        ) : (
          <Loaded query={query}>{children}</Loaded>
        )}
      </Card>
    </Page>
  );
}
