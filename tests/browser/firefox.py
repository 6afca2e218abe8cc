"""An ordinary Firefox, driven through WebDriver BiDi. Playwright needs commands that Firefox does not have."""

import json
import subprocess
import time
from contextlib import closing, contextmanager, suppress

import websocket

PATIENCE = 60
# With no DNS, Firefox reaches only loopback, whatever the rest leave on.
QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "app.update.auto": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.search.update": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


# The first visible match, also inside the players' shadow roots.
FIND = """((selector, text) => {
    const all = (root) => [...root.querySelectorAll("*")].flatMap((each) => [
        ...(each.matches(selector) ? [each] : []), ...(each.shadowRoot ? all(each.shadowRoot) : []),
    ]);
    const words = (each) => each.textContent.replace(/\\s+/g, " ").trim();
    const found = all(document).find((each) => each.getClientRects().length && new RegExp(text).test(words(each)));
    found?.scrollIntoView({ block: "nearest" });
    return found;
})"""
CONTROL, ENTER, HOME = "\ue009", "\ue006", "\ue011"


class Firefox:
    def __init__(self, socket):
        self.socket, self.sent, self.errors = socket, 0, []
        self.send("session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": "accept"}})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.send("browsingContext.setViewport", context=self.context, viewport={"width": 1400, "height": 2400})

    def send(self, method, **params):
        self.sent += 1
        self.socket.send(json.dumps({"id": self.sent, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv())).get("id") != self.sent:
            if message.get("params", {}).get("level") == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def find(self, selector, text=""):
        """Waits for an element whose text has the pattern `text`."""
        script = {"expression": f"{FIND}({json.dumps(selector)}, {json.dumps(text)})", "awaitPromise": False}
        return until(
            lambda: self.send("script.evaluate", target={"context": self.context}, **script)["result"].get("sharedId"),
            f"{selector} {text}",
        )

    def click(self, selector, text=""):
        origin = {"type": "element", "element": {"sharedId": self.find(selector, text)}}
        moves = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        self._perform("pointer", moves + [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")])

    def press(self, *keys):
        self._perform("key", [{"type": kind, "value": key} for kind in ("keyDown", "keyUp") for key in keys])

    def _perform(self, kind, actions):
        self.send(
            "input.performActions", context=self.context, actions=[{"type": kind, "id": kind, "actions": actions}]
        )


def until(look, wanted):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        # A file may not be there yet, or be half written.
        with suppress(FileNotFoundError, json.JSONDecodeError):
            if found := look():
                return found
        time.sleep(0.1)
    raise AssertionError(f"Never saw: {wanted}")


@contextmanager
def firefox(executable, profile, local_name=None):
    """It takes `local_name` for loopback."""
    profile.mkdir()
    settings = QUIET_FIREFOX | ({"network.dns.localDomains": local_name} if local_name else {})
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in settings.items()]
    (profile / "user.js").write_text("\n".join(lines), encoding="utf-8")
    command = [executable, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = until(lambda: json.loads((profile / "WebDriverBiDiServer.json").read_bytes()), "Firefox")["ws_port"]
            address = f"ws://127.0.0.1:{port}/session"
            with closing(websocket.create_connection(address, timeout=PATIENCE, suppress_origin=True)) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
