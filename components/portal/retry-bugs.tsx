import { Lightbulb } from "lucide-react";
import Link from "next/link";
import { Prose } from "@/components/operations/story";
import { ButtonLink, Callout } from "@/components/ui";
import { type Item, portalPage } from "./data";

/** `example` is the request to link to, with the link's words. */
export function RetryBug({
  bug,
  example,
}: {
  bug: Item<"GET /retry-bugs">;
  example: [id: string | null, words: string];
}) {
  const [id, words] = example;
  const action = id && (
    <ButtonLink size="sm" href={portalPage(`requests/${id}`)}>
      {words}
    </ButtonLink>
  );
  return (
    <Callout tone="warn" icon={Lightbulb} title={bug.title} action={action}>
      <p className="max-w-3xl">
        <Prose text={`${bug.cause} ${bug.advice}`} />
      </p>
    </Callout>
  );
}

/** One line, for a page that is about something else. */
export const RetryBugNote = ({ bug }: { bug: Item<"GET /retry-bugs"> }) => (
  <Callout tone="warn" icon={Lightbulb}>
    Your retries of <code>{bug.route}</code> may have a bug.{" "}
    <Link href={portalPage("requests")} prefetch={false} className="link">
      {bug.title}
    </Link>
  </Callout>
);
