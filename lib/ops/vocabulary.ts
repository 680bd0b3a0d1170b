/** The constants that pages share with the tables, which they may not import themselves. */
export * from "../../db/vocabulary.ts";
