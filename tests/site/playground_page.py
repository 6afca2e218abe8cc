"""Uses the playground as a visitor does, and writes links as docs/playground.md says."""

import base64
import gzip
import json

from playwright.sync_api import expect

PATIENCE = 90_000


def fragment_of(content, version=1):
    packed = base64.urlsafe_b64encode(gzip.compress(json.dumps(content).encode())).decode()
    return f"v{version}.{packed.rstrip('=')}"


def content_of(link):
    return json.loads(gzip.decompress(base64.urlsafe_b64decode(link.partition("#v1.")[2] + "==")))


class PlaygroundPage:
    def __init__(self, page, url):
        self.page, self.url, self.errors = page, url, []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.errors.append(error))
        self.editor, self.menu = page.locator(".cm-content"), page.locator("#menu select")
        self.outputs, self.player = page.locator("#outputs"), page.locator(".player")

    def role(self, name):
        return self.page.locator(f"[data-role={name}]")

    def sees(self, locator, text):
        expect(locator).to_contain_text(text, timeout=PATIENCE)

    @property
    def code(self):
        return "\n".join(self.page.locator(".cm-line:not(:has(.cm-placeholder))").all_text_contents())

    def write(self, code):
        self.menu.select_option("new")
        self.editor.click()
        self.page.keyboard.insert_text(code)

    def click(self, command):
        self.page.click(f"[data-command={command}]")

    def press(self, command):
        self.click(command)
        self.settle()

    def settle(self):
        self.page.wait_for_selector("#outputs[data-state=done]:not([data-shows=''])", state="attached")

    def share(self):
        self.click("share")
        # The link is packed in the background, and until then the closed dialog holds the last one.
        self.page.wait_for_selector("#share[open] [data-role=copied]:text-matches('.')")
        link = self.page.locator("#share input").input_value()
        self.page.keyboard.press("Escape")
        self.page.wait_for_selector("#share", state="hidden")
        return link

    def follow(self, link):
        """From an empty page, so that whatever shows next is the link's."""
        self.menu.select_option("new")
        self.page.goto(link)
        expect(self.menu).to_have_value("link")
