"use client";

import { Command } from "cmdk";
import { Check } from "lucide-react";
import { useState } from "react";
import { type Option, toOption } from "./form";

/** The look of every list to pick from. */
export const MENU = {
  input: "h-10 w-full border-b bg-transparent px-3 outline-none placeholder:text-muted pointer-coarse:text-base",
  list: "max-h-80 overflow-y-auto p-1 outline-none",
  item: "flex min-h-8 cursor-pointer items-center gap-2 rounded px-2 py-1 outline-none data-highlighted:bg-sunken data-[selected=true]:bg-sunken [&>svg]:size-3.5 [&>svg]:shrink-0",
  note: "px-3 py-3 text-muted",
};

/** A longer list gets a box to narrow it. */
const MAX_UNSEARCHED = 8;

interface ChoicesProps {
  label: string;
  options: readonly Option[];
  /** What is typed can be picked too. */
  takesText?: boolean;
  value?: string;
  onPick(value: string): void;
}

export function Choices({ label, options, takesText, value, onPick }: ChoicesProps) {
  const [text, setText] = useState("");
  const typed = text.trim();
  const searchable = takesText || options.length > MAX_UNSEARCHED;
  const matching = options
    .map(toOption)
    .filter(({ value, label }) => `${label} ${value}`.toLowerCase().includes(typed.toLowerCase()));
  const isNew = takesText && typed !== "" && !matching.some(({ value }) => value === typed);
  const shown = isNew ? [...matching, { value: typed, label: `Exactly “${typed}”` }] : matching;
  return (
    <Command
      label={label}
      shouldFilter={false}
      defaultValue={value}
      tabIndex={searchable ? -1 : 0}
      className="outline-none"
    >
      {searchable && (
        <Command.Input value={text} onValueChange={setText} placeholder="Type to narrow" className={MENU.input} />
      )}
      <Command.Empty className={MENU.note}>Nothing matches.</Command.Empty>
      <Command.List label={label} className={MENU.list}>
        {shown.map((option) => (
          <Command.Item
            key={option.value}
            value={option.value}
            onSelect={() => onPick(option.value)}
            className={MENU.item}
          >
            <span className="flex-1 truncate">{option.label}</span>
            {option.value === value && <Check className="text-accent" />}
          </Command.Item>
        ))}
      </Command.List>
    </Command>
  );
}
