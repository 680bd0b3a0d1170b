"use client";

import { Toaster } from "sonner";

export const Toasts = () => (
  <Toaster toastOptions={{ className: "!border-line !bg-surface !font-sans !text-ink !shadow-float" }} />
);
