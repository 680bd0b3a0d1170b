import { type ClassValue, clsx } from "clsx";
import { twMerge } from "tailwind-merge";

/** Joins class names. Where two set the same property, the later wins. */
export const cx = (...classes: ClassValue[]) => twMerge(clsx(classes));
