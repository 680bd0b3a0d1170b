"use client";

import { Monitor, Moon, Sun } from "lucide-react";
import { useTheme } from "next-themes";
import { IconButton } from "./button";

const THEMES = {
  system: { icon: Monitor, next: "dark" },
  dark: { icon: Moon, next: "light" },
  light: { icon: Sun, next: "system" },
} as const;

export function ThemeButton() {
  const { theme, setTheme } = useTheme();
  const chosen = theme === "dark" || theme === "light" ? theme : "system";
  const { icon, next } = THEMES[chosen];
  return <IconButton label={`Theme: ${chosen}. Switch to ${next}`} icon={icon} onClick={() => setTheme(next)} />;
}
