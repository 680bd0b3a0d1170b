import { expect, test } from "vitest";
import { searchTerms } from "../../lib/domain/log/search-terms.ts";
import { excerpt } from "./excerpt.ts";

test("an error at the end of a long email keeps its IDs, and which of them is the first call's", () => {
  const [first, own] = ["1", "2"].map((digit) => `req_${digit.repeat(26)}`);
  const error = JSON.stringify({ original_request_id: first, request_id: own, idempotency_key: "inv-7" });
  const sent = excerpt(`${"Здравствуйте, у нас снова ошибка. ".repeat(2000)}${error} Спасибо`);
  expect(encodeURIComponent(sent).length).toBeLessThan(8000);
  expect(searchTerms(sent)).toMatchObject({ ids: [own, first], texts: expect.arrayContaining(["inv-7"]) });
});
