"""Drives the engine through its client, from an empty page."""

import json

START = """async ([base, options]) => {
    const { Engine } = await import(`${base}client.js`);
    Object.assign(window, { heard: [], progress: [], deaths: [] });
    window.engine = new Engine({
        base,
        onMessage: (message) => heard.push(message),
        onProgress: (each) => progress.push(each),
        onDied: (death) => deaths.push(death),
        ...options,
    });
    return engine.ready.then(() => true, () => false);
}"""

# Stop is pressed `stopAfter` ms after the cell has begun.
RUN = """async ([code, cellId, stopAfter]) => {
    const messages = [];
    let pressed, timer;
    const press = () => { pressed = performance.now(); engine.interrupt(); };
    const onMessage = (message) => {
        messages.push(message);
        if (stopAfter !== null && message.header.msg_type === "execute_input") timer = setTimeout(press, stopAfter);
    };
    const { content } = await engine.execute(code, { cellId, onMessage });
    clearTimeout(timer);
    const outputs = new Map();
    for (const { header, content } of messages) {
        const text = content.data?.["text/plain"];
        if (text !== undefined) outputs.set(content.transient?.display_id ?? header.msg_id, text);
    }
    return { ...content, text: [...outputs.values()].join("\\n").trim(), took: performance.now() - pressed };
}"""


class InFirefox:
    """What `EnginePage` needs of a Playwright page."""

    def __init__(self, firefox):
        self._firefox = firefox
        self.goto = firefox.open

    def evaluate(self, function, argument):
        script = {"expression": f"({function})({json.dumps(argument)}).then(JSON.stringify)", "awaitPromise": True}
        answer = self._firefox.send("script.evaluate", target={"context": self._firefox.context}, **script)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])


class EnginePage:
    def __init__(self, page, engine_url, **options):
        self.page = page
        page.goto(engine_url)
        self.loaded = page.evaluate(START, [engine_url, options])

    def run(self, code, *, cell="cell", stop_after=None):
        """The reply, with the `text` of the outputs and the ms that it `took` to stop."""
        return self.page.evaluate(RUN, [code, cell, stop_after])

    def text(self, code, **how):
        reply = self.run(code, **how)
        assert reply["status"] == "ok", reply
        return reply["text"]
