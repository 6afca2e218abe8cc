import assert from "node:assert/strict";
import { test } from "node:test";

import { answerIn, contenders, digest } from "../src/answers.js";

test("the digest is the kernel's", () => assert.equal(digest("\n echo('é😀');\r\nx = 1;\t\n"), 2956131150));

test("blanks and starters give way to an answer that was worked on", () => {
  const kept = (/** @type {string[]} */ ...answers) => [...contenders(answers, [digest("starter;")])];
  assert.deepEqual(kept("", "// to do\r\n", "mine;", "starter;\n"), [digest("mine;")]);
  assert.deepEqual(kept("starter;"), [digest("starter;")]);
  assert.equal(kept("mine;", "// and\nanother;").length, 2);
});

test("an answer is found where the kernel finds it", () => {
  for (const line of ["%%cfexercise a", '\ufeff\n %%CFEXERCISE "A" --sede 1\r', "%cfreset\n%%cfexercise a"])
    assert.deepEqual(answerIn(line + "\nx;"), ["a", "x;"]);
  for (const line of ["", "%%cfexercise", "%cfexercise a", "// a\n%%cfexercise a", "%%cfml\n%%cfexercise a"])
    assert.equal(answerIn(line + "\nx;"), undefined);
});
