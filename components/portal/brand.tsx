import type { Output } from "./data";

export type Branding = Pick<Output<"GET /session">, "title" | "logo" | "color">;

/** The vendor's hue, at a lightness that has enough contrast on each theme's surfaces. */
const accentOf = (color: string) => `:root:root {
  --color-accent: light-dark(oklch(from ${color} min(l, 0.46) c h), oklch(from ${color} max(l, 0.8) min(c, 0.1) h));
  --color-on-accent: light-dark(#ffffff, #111413);
}`;

/** The tab's title and icon, and the page's colour. Without an icon the browser would ask for /favicon.ico, which may be an API's path. */
export function Tab({ page, brand }: { page: string; brand: Branding | undefined }) {
  return (
    <>
      <title>{brand ? `${page} · ${brand.title}` : page}</title>
      {brand?.color && <style>{accentOf(brand.color)}</style>}
      <link rel="icon" href={brand?.logo ?? "data:,"} />
    </>
  );
}

export function Brand({ brand: { title, logo } }: { brand: Branding }) {
  return (
    <span className="flex min-w-0 items-center gap-2.5 font-semibold text-base tracking-tight">
      {logo ? (
        // Most logos are drawn for a light page, so in the dark one gets a light ground.
        <img src={logo} alt="" className="h-7 max-w-36 shrink-0 rounded-md object-contain dark:bg-ink dark:p-0.5" />
      ) : (
        <span
          aria-hidden
          className="grid size-7 shrink-0 place-items-center rounded-md bg-ink text-canvas text-sm uppercase"
        >
          {[...title][0]}
        </span>
      )}
      <span className="truncate">{title}</span>
    </span>
  );
}
