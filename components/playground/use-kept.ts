import { useEffect, useState } from "react";

/**
 * State that lasts as long as the tab. Someone who follows a link and comes back must find the same idempotency key,
 * or sending again would be a new, charged call.
 */
export function useKept<Value>(name: string, initial: () => Value) {
  const key = `playground ${name}`;
  const [value, setValue] = useState<Value>(() => JSON.parse(sessionStorage.getItem(key) ?? "null") ?? initial());
  useEffect(() => {
    try {
      sessionStorage.setItem(key, JSON.stringify(value));
    } catch {
      // The browser's allowance is full. What was kept before would now be out of date.
      sessionStorage.removeItem(key);
    }
  }, [key, value]);
  return [value, setValue] as const;
}
