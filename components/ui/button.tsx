import { LoaderCircle, type LucideIcon } from "lucide-react";
import Link from "next/link";
import type { ComponentProps } from "react";
import { cx } from "./cx";

const VARIANTS = {
  primary: "border-transparent bg-accent text-on-accent hover:bg-accent/90",
  secondary: "border-line-strong bg-surface hover:bg-sunken",
  ghost: "border-transparent text-muted hover:bg-sunken hover:text-ink",
  danger: "border-bad/40 bg-surface text-bad hover:bg-bad-soft",
};
const SIZES = { sm: "h-7 gap-1 px-2 text-xs", md: "h-8 gap-1.5 px-3 text-sm" };

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
  icon?: LucideIcon;
}

const look = (variant: Look["variant"] = "secondary", size: Look["size"] = "md", className?: string) =>
  cx(
    "inline-flex shrink-0 items-center justify-center whitespace-nowrap rounded-md border font-medium font-sans",
    "disabled:pointer-events-none disabled:opacity-55 [&>svg]:size-3.5 [&>svg]:shrink-0",
    VARIANTS[variant],
    SIZES[size],
    className,
  );

export type ButtonProps = ComponentProps<"button"> & Look & { busy?: boolean };

export function Button({ variant, size, icon: Icon, busy, disabled, className, children, ...props }: ButtonProps) {
  return (
    <button type="button" disabled={disabled || busy} className={look(variant, size, className)} {...props}>
      {busy ? <LoaderCircle className="motion-safe:animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function ButtonLink(props: ComponentProps<typeof Link> & Look) {
  const { variant, size, icon: Icon, className, children, ...link } = props;
  return (
    <Link prefetch={false} className={look(variant, size, className)} {...link}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}

export function IconButton({ label, className, ...props }: ButtonProps & { label: string; icon: LucideIcon }) {
  return (
    <Button
      variant="ghost"
      aria-label={label}
      title={label}
      className={cx("aspect-square px-0", className)}
      {...props}
    />
  );
}
