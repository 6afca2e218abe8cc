import assert from "node:assert/strict";
import { test } from "node:test";

import { answerIn, digest } from "../src/answers.js";

test("the digest is the kernel's", () => assert.equal(digest("\n echo('é😀');\r\nx = 1;\t\n"), 2956131150));

test("an answer is found where the kernel finds it", () => {
  for (const line of ["%%cfexercise a", '\ufeff\n %%CFEXERCISE "A" --sede 1\r', "%cfreset\n%%cfexercise a"])
    assert.deepEqual(answerIn(line + "\nx;"), ["a", "x;"]);
  for (const line of ["", "%%cfexercise", "%cfexercise a", "// a\n%%cfexercise a", "%%cfml\n%%cfexercise a"])
    assert.equal(answerIn(line + "\nx;"), undefined);
});
