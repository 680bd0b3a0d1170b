const DATE = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", day: "numeric", month: "short", year: "numeric" });

/** In UTC and with its date, since a reply is read elsewhere and later: "at 14:02:07 UTC on 15 Jan 2027". */
export const when = (time: number) => `at ${new Date(time).toISOString().slice(11, 19)} UTC on ${DATE.format(time)}`;

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Joins the sentences that are there. */
export const sentences = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join(" ");

/** A message from elsewhere, made to end as a sentence does. */
export const asSentence = (message: string) => (/[.!?]$/.test(message.trim()) ? message.trim() : `${message.trim()}.`);

export const listed = (items: string[]) => new Intl.ListFormat("en-GB").format(items);
