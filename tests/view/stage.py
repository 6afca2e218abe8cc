"""Opens the player in a browser page, and finds its parts."""

from cfkernel.view import saved
from cfkernel.view.embed import built, player_messages


def open_html(page, html):
    """Serve `html` from memory at an address that has a clipboard. Returns the errors, dialogs and other requests."""
    trouble = []
    address = "http://localhost/player"

    def answer(route):
        if route.request.url == address:
            route.fulfill(body=html, content_type="text/html; charset=utf-8")
        else:
            trouble.append(route.request.url)
            route.abort()

    page.unroute("**/*")
    page.route("**/*", answer)
    page.on("pageerror", lambda error: trouble.append(error.message))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.goto(address)
    return trouble


def open_run(page, trace, at=None):
    trouble = open_html(page, saved.page(trace, "run"))
    page.locator(".player").wait_for()
    if at:
        seek(page, trace, at)
    return trouble


def mount_live(page, trace, key=None):
    """Mount through the handle, as `player`; `stops` counts the presses of Stop."""
    trouble = open_html(page, f"<!doctype html><body><script>{built('player.js')}</script></body>")
    page.evaluate(
        """([trace, messages, key]) => {
            window.stops = 0;
            window.player = cfkernelPlayer.mount(document.body, trace, { messages, key, onStop: () => stops++ });
        }""",
        [trace, player_messages(), key],
    )
    return trouble


def add_output(page, html):
    """Add HTML and run its script, as a trusted notebook does."""
    page.evaluate("html => document.body.append(document.createRange().createContextualFragment(html))", html)


def seek(page, trace, event):
    role(page, "scrubber").fill(str(trace["events"].index(event)))


def role(within, name):
    return within.locator(f'[data-role="{name}"]')


def action(within, name):
    return within.locator(f'[data-action="{name}"]')


def card(within, name):
    return within.locator(f'[data-thread="{name}"]')


def entry(within, scope, *keys):
    return within.locator(f'[data-scope="{scope}"]' + "".join(f' > ul > [data-key="{key}" i]' for key in keys))
