"""Chromium with no network, driven through its DevTools pipe with real key presses and clicks."""

import base64
import json
import os
import shutil
import subprocess
from contextlib import contextmanager

_KEY_CODES = {" ": 32, "Enter": 13, "Tab": 9}


@contextmanager
def chromium(profile):
    program = next(filter(shutil.which, ("google-chrome", "chromium-browser")), "chromium")
    # Chromium will not start as root with its sandbox on.
    options = ["--headless", "--remote-debugging-pipe", *["--no-sandbox"] * (os.geteuid() == 0)]
    options += ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]
    # It reads commands from descriptor 3, and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >&2', "sh", program, *options]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, f"--user-data-dir={profile}"], **pipes) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()


class Browser:
    """`problems` are the page's errors, and its requests for anything outside itself."""

    def __init__(self, process):
        self._process, self._unread, self._session, self._events = process, b"", {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def _read(self):
        while b"\0" not in self._unread:
            more = self._process.stdout.read1()
            assert more, "Chromium has ended"
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        self._events.append(json.loads(message))
        return self._events[-1]

    def call(self, method, **params):
        message = {"id": 1, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while "id" not in (answer := self._read()):
            pass
        assert "result" in answer, answer
        return answer["result"]

    def open(self, path, width=1100, height=900, motion=False):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        wish = {"name": "prefers-reduced-motion", "value": "no-preference" if motion else "reduce"}
        self.call("Emulation.setEmulatedMedia", features=[wish])
        self._events.clear()
        assert "errorText" not in self.call("Page.navigate", url=path.as_uri())
        while not any(event.get("method") == "Page.loadEventFired" for event in self._events):
            self._read()

    @property
    def problems(self):
        errors = ("Runtime.exceptionThrown", "Log.entryAdded")
        found = [event["params"] for event in self._events if event.get("method") in errors]
        asked = [
            e["params"] for e in self._events if e.get("method") == "Network.requestWillBeSent"
        ]
        urls = [each["request"]["url"] for each in asked if each["type"] != "Document"]
        return found + [url for url in urls if not url.startswith("data:")]

    def value(self, expression):
        """`one` and `all` take a CSS selector."""
        names = "one = q => document.querySelector(q), all = q => [...document.querySelectorAll(q)]"
        code = f"(({names}) => {expression})()"
        found = self.call(
            "Runtime.evaluate", expression=code, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in found, (found, self.problems)
        return found["result"].get("value")

    def texts(self, selector):
        return self.value(f"all({selector!r}).map(each => each.textContent)")

    def wait_for(self, condition):
        self.value(
            f"""new Promise((done, fail) => {{
              setInterval(() => ({condition}) && done(), 20), setTimeout(fail, 120000) }})"""
        )

    def press(self, key):
        code = {"key": key, "windowsVirtualKeyCode": _KEY_CODES.get(key, 0)}
        self.call("Input.dispatchKeyEvent", type="keyDown", text="\r" * (key == "Enter"), **code)
        self.call("Input.dispatchKeyEvent", type="keyUp", **code)

    def click(self, selector, across=0.5):
        self.value(f"one({selector!r}).scrollIntoView({{block: 'center'}})")
        box = self.value(f"one({selector!r}).getBoundingClientRect().toJSON()")
        at = {"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **at)

    @property
    def overflow(self):
        return self.value("one('html').scrollWidth - one('html').clientWidth")

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
