import type { Metadata } from "next";
import { ThemeProvider } from "next-themes";
import type { ReactNode } from "react";
import { ICON_URL } from "@/components/ui/logo";
import "./globals.css";

export const metadata: Metadata = {
  title: { default: "Oncegate", template: "%s · Oncegate" },
  // Inline, or the browser would ask for /favicon.ico, which belongs to an API mounted at the root.
  icons: { icon: ICON_URL },
};

export default function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en" suppressHydrationWarning>
      <body>
        <ThemeProvider attribute="class" disableTransitionOnChange>
          {children}
        </ThemeProvider>
      </body>
    </html>
  );
}
