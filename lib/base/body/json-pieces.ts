import { KIB } from "../util/units.ts";
import { JsonOutline, OPEN_OBJECT } from "./json-outline.ts";

/** At its worst, this much JSON takes about two milliseconds to parse. */
const PIECE_BYTES = 16 * KIB;

/**
 * How to parse a long array or object a piece at a time: the place of its opening bracket, then the start and the end of
 * each run of members, then `DONE`. A member whose value is long too has only its start, as `~start`, and that value's
 * cuts follow. They are flat because a tree would be built in one step when it is sent between threads.
 */
export type Cuts = Int32Array;

const DONE = 0;

/** Null for a text that is parsed at once. Cuts fall only between members, so a long string is one piece. */
export function cutsOf(outline: JsonOutline, pieceBytes = PIECE_BYTES): Cuts | null {
  const { bytes } = outline;
  const cuts: number[] = [];
  const isLong = (item: number, before: number) =>
    outline.after(item) > item + 1 && before - outline.startOf(item) > pieceBytes;

  /** Only space and a comma lie between the container's end and `before`. */
  function cut(item: number, before: number): void {
    const isObject = outline.kindOf(item) === "object";
    const closing = bytes.lastIndexOf(isObject ? "}" : "]", before - 1);
    const last = outline.after(item);
    let first = item + 1;
    cuts.push(outline.startOf(item));

    function cutBefore(member: number): void {
      const end = member < last ? bytes.lastIndexOf(",", outline.startOf(member)) : closing;
      if (first < member) cuts.push(outline.startOf(first), end);
      first = member;
    }

    for (let member = first; member < last; ) {
      const value = isObject ? member + 1 : member;
      const next = outline.after(value);
      const reach = next < last ? outline.startOf(next) : closing;
      if (isLong(value, reach)) {
        cutBefore(member);
        cuts.push(~outline.startOf(member));
        cut(value, reach);
        first = next;
      } else if (next === last || reach - outline.startOf(first) > pieceBytes) cutBefore(next);
      member = next;
    }
    cuts.push(DONE);
  }

  if (!isLong(0, bytes.length)) return null;
  cut(0, bytes.length);
  return Int32Array.from(cuts);
}

/** The same from the text. Null if it is no JSON. */
export function cutJson({ bytes }: { bytes: Uint8Array }): Cuts | null {
  const outline = JsonOutline.ifValid(bytes);
  return outline && cutsOf(outline);
}

type Members = Record<string, unknown>;

/** Gives what `parse` would make of the whole text, and waits for `between` after each piece. */
export function parseInPieces(
  bytes: Buffer,
  cuts: Cuts,
  between: () => Promise<void>,
  parse: (text: string) => unknown = JSON.parse,
): Promise<unknown> {
  let at = 0;
  const next = () => cuts[at++] as number;

  async function container(): Promise<unknown> {
    const isObject = bytes[next()] === OPEN_OBJECT;
    const membersIn = (text: string) => parse(isObject ? `{${text}}` : `[${text}]`) as Members;
    const runs: unknown[] = [];
    // While it has no prototype, `__proto__` is a name like any other.
    const object: Members = Object.create(null);
    for (let start = next(); start !== DONE; start = next()) {
      const isLong = start < 0;
      const members = membersIn(
        isLong ? `${bytes.toString("utf8", ~start, cuts[at])}null` : bytes.toString("utf8", start, next()),
      );
      if (isLong) members[Object.keys(members)[0] as string] = await container();
      if (isObject) Object.assign(object, members);
      else runs.push(members);
      await between();
    }
    return isObject ? Object.setPrototypeOf(object, Object.prototype) : ([] as unknown[]).concat(...runs);
  }

  return container();
}
