import { Check } from "lucide-react";
import { type OpsOutput, useCan } from "@/components/ops";
import { ButtonLink, Card, cx, pagePath } from "@/components/ui";

const STEPS = [
  {
    name: "request",
    title: "Send a request",
    text: "Send it twice with one idempotency key, and see it run only once.",
    action: "Open the playground",
    page: "playground",
  },
  {
    name: "customer",
    title: "Create a customer",
    text: "A customer is on a plan, which sets its rate limits, quotas and starting balance.",
    action: "Go to customers",
    page: "customers",
  },
  {
    name: "api_key",
    title: "Give it an API key",
    text: "Make one on the customer's page. It is shown once, and its calls then appear here.",
    action: "Choose a customer",
    page: "customers",
  },
] as const;

/** Guides a new install, and is gone once the steps are taken. */
export function FirstSteps({ taken }: { taken: OpsOutput<"GET /attention">["first_steps"] }) {
  const mayAct = useCan("operator");
  const next = STEPS.find(({ name }) => !taken[name]);
  if (!next) return null;
  return (
    <Card title="Get started" flush>
      <ol className="grid max-md:divide-y md:grid-cols-3 md:divide-x">
        {STEPS.map((step, index) => (
          <li key={step.name} aria-current={step === next ? "step" : undefined} className="flex gap-3 p-4">
            <span
              className={cx(
                "grid size-6 shrink-0 place-items-center rounded-full bg-neutral-soft font-medium text-muted text-xs",
                step === next && "bg-accent text-on-accent",
                taken[step.name] && "bg-good-soft text-good",
              )}
            >
              {taken[step.name] ? <Check role="img" aria-label="Done" className="size-3.5" /> : index + 1}
            </span>
            <div className="grid content-start justify-items-start gap-1">
              <p className="font-medium leading-6">{step.title}</p>
              <p className="text-muted">{step.text}</p>
              {step === next && mayAct && (
                <ButtonLink variant="primary" href={pagePath(step.page)} className="mt-2">
                  {step.action}
                </ButtonLink>
              )}
            </div>
          </li>
        ))}
      </ol>
    </Card>
  );
}
