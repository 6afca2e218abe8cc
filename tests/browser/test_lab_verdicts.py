"""In real JupyterLab a verdict follows the code on screen, and `%cfprogress` follows what is saved."""

import shutil
from pathlib import Path

from browser.test_lab import lab, server  # noqa: F401
from playwright.sync_api import expect

# ruff: noqa: F811

RIGHT = "%%cfexercise one\necho('é😀'.len() > 0);"


def write(lab, index, text):
    lab.notebook.locator(".jp-Cell .cm-content").nth(index).click()
    lab.page.keyboard.press("Control+a")
    lab.page.keyboard.insert_text(text)


def test_a_pass_stands_only_for_the_code_on_screen(lab):
    lab.create([RIGHT, "%cfcheck one --output true", "%cfprogress"])
    for index in range(2):
        lab.run(index)
        lab.expect_returned(index)
    verdict = lab.notebook.locator("[data-verdict]")
    for index, text, said, before in [
        (0, RIGHT + " echo(2);", "The answer has changed", RIGHT),
        (0, RIGHT.replace("cise", "cize"), "No cell starts with", RIGHT),
        (2, "%%cfexercise one\necho(2);", "Several cells start with", "%cfprogress"),
    ]:
        expect(verdict).to_contain_text("Passed: one")
        write(lab, index, text)
        expect(verdict).to_contain_text(said)
        write(lab, index, before)
    expect(verdict).to_contain_text("Passed: one")
    lab.save()
    lab.run(2)
    expect(lab.notebook.locator("[data-progress]")).to_contain_text("Exercises passed: 1 of 1.")

    lab.prompts.first.click()
    lab.page.keyboard.type("dd")
    expect(verdict).to_contain_text("No cell starts with")
    lab.run(0)
    expect(lab.notebook).to_contain_text("There is no answer to one")


def test_a_pass_of_the_first_release_is_blank_while_its_answer_differs(lab):
    shutil.copy(Path(__file__).parents[1] / "stored" / "f04f2d3-worked.ipynb", lab.server.root / lab.name)
    lab.open()
    passed = lab.notebook.get_by_text("Passed: one")
    expect(passed).to_have_count(1)
    write(lab, 0, "echo(2);")
    expect(passed).to_have_count(0)
    lab.page.keyboard.press("Control+z")
    expect(passed).to_have_count(1)
