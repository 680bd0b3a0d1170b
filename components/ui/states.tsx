import { CircleAlert, CircleCheck, Inbox, Info, type LucideIcon, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button";
import { cx } from "./cx";
import { TONES, type Tone } from "./tones";

interface MessageProps {
  title?: ReactNode;
  icon?: LucideIcon;
  action?: ReactNode;
  children?: ReactNode;
}

/** Nothing to show: say why, and what to do next. */
export function Empty({ title, icon: Icon = Inbox, action, children }: MessageProps) {
  return (
    <div className="mx-auto grid max-w-md justify-items-center gap-1 text-balance px-4 py-10 in-data-card:py-7 text-center">
      <Icon className="mb-1 size-5 text-muted" />
      <p className="font-medium">{title}</p>
      {children && <div className="wrap-anywhere text-muted">{children}</div>}
      {action && <div className="mt-2">{action}</div>}
    </div>
  );
}

export function Callout({ tone = "info", title, icon, action, children }: MessageProps & { tone?: Tone }) {
  const Icon = icon ?? (tone === "good" ? CircleCheck : tone === "info" || tone === "neutral" ? Info : CircleAlert);
  return (
    <div
      role={tone === "bad" ? "alert" : undefined}
      className={cx("flex flex-wrap items-start gap-2.5 rounded-lg px-3.5 py-3", TONES[tone].soft)}
    >
      <Icon className={cx("mt-0.5 size-4 shrink-0", TONES[tone].text)} />
      <div className="wrap-anywhere min-w-0 flex-1 basis-52">
        {title && <p className={cx("font-semibold", TONES[tone].text)}>{title}</p>}
        {children}
      </div>
      {action}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry(): unknown }) {
  const action = (
    <Button icon={RotateCw} onClick={() => retry()}>
      Try again
    </Button>
  );
  return (
    <div role="alert">
      <Empty icon={CircleAlert} title="This could not be shown" action={action}>
        {error.message}
      </Empty>
    </div>
  );
}

export function Loading() {
  return (
    <div role="status" aria-label="Loading" className="grid gap-4 p-4 motion-safe:animate-pulse">
      {["w-2/3", "w-5/6", "w-1/2", "w-3/4"].map((width) => (
        <div key={width} className={cx("h-3.5 rounded bg-neutral-soft", width)} />
      ))}
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; refetch(): unknown };
  children(data: Data): ReactNode;
}

/** Draws a query's data, or else its loading or error state. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} retry={query.refetch} /> : <Loading />;
}
