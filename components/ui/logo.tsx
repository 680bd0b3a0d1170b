/** A gate with one thing passing through it. */
const GATE = "M7 25V15a9 9 0 0 1 18 0v10M16 15v10";

export const ICON_URL = `data:image/svg+xml,${encodeURIComponent(
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="7" fill="#0a6660"/><path d="${GATE}" fill="none" stroke="#fff" stroke-width="3"/></svg>`,
)}`;

export function Logo() {
  return (
    <span className="inline-flex items-center gap-2 font-semibold text-base tracking-tight">
      <svg viewBox="0 0 32 32" className="size-6" aria-hidden="true">
        <rect width="32" height="32" rx="7" className="fill-accent" />
        <path d={GATE} fill="none" strokeWidth="3" className="stroke-on-accent" />
      </svg>
      Oncegate
    </span>
  );
}
