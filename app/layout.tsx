import type { Metadata } from "next";
import { ThemeProvider } from "next-themes";
import type { ReactNode } from "react";
import { ICON_URL } from "@/components/ui/logo";
import "./globals.css";

export const metadata: Metadata = {
  title: { default: "Oncegate", template: "%s · Oncegate" },
};

export default function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en" suppressHydrationWarning>
      <head>
        {/* Without it the browser asks for /favicon.ico, which may be an API's. Metadata would lack it between two pages. */}
        <link rel="icon" href={ICON_URL} />
      </head>
      <body>
        <ThemeProvider attribute="class" disableTransitionOnChange>
          {children}
        </ThemeProvider>
      </body>
    </html>
  );
}
