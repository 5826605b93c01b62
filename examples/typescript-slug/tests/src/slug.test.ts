import { expect, test } from "vitest";
import { slugify } from "./slug";

test("cuts a long slug", () => {
  expect(slugify("Tide Tables", { maxChars: 4 })).toBe("tide");
});
