"""Drives a headless Chromium over its debugging pipe, with real mouse and key events."""
import base64
import fcntl
import json
import os
import select
import shutil
import subprocess
import time
from contextlib import closing

import pytest

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--remote-debugging-pipe"]
PATIENCE = 120
# The browser itself acts on these keys, such as by moving the focus, only if they have a code.
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27}
MODIFIERS = {None: 0, "Control": 2, "Shift": 8}


def find_chromium():
    return os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which(
        "chromium-browser")


class Browser:
    """One tab. `errors` collects the exceptions that the page's scripts did not catch, and what
    the browser refused to do. `requests` has the address of all that the page tried to load."""

    def __init__(self, profile_directory, width=1280, height=800):
        its_input, self.output = os.pipe()
        self.input, its_output = os.pipe()

        def connect():
            ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (its_input, its_output)]
            os.dup2(ends[0], 3)
            os.dup2(ends[1], 4)

        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.process = subprocess.Popen(
            [find_chromium(), *FLAGS, *as_root, f"--user-data-dir={profile_directory}",
             "about:blank"], preexec_fn=connect, close_fds=False, stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(its_input)
        os.close(its_output)
        self.received, self.last_id, self.session, self.errors = b"", 0, {}, []
        self.requests = []
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.resize(width, height)

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def close(self):
        os.close(self.output)
        os.close(self.input)
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def receive(self):
        while b"\0" not in self.received:
            assert select.select([self.input], [], [], PATIENCE)[0], "Chromium does not answer"
            more = os.read(self.input, 1 << 20)
            assert more, "Chromium has exited"
            self.received += more
        message, self.received = self.received.split(b"\0", 1)
        return json.loads(message)

    def note(self, event, params):
        if event == "Runtime.exceptionThrown" or (
                event == "Log.entryAdded" and params["entry"]["level"] == "error"):
            self.errors.append(params)
        elif event == "Network.requestWillBeSent":
            self.requests.append(params["request"]["url"])

    def call(self, method, **params):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": params, **self.session}
        with open(self.output, "wb", closefd=False) as pipe:
            pipe.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.last_id:
            self.note(message.get("method"), message.get("params"))
        assert "error" not in message, message
        return message["result"]

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not self.evaluate(f"Boolean({condition})"):
            assert time.monotonic() < deadline, f"never true: {condition}"
            time.sleep(0.05)

    def open(self, url):
        # The page before may still be loading things, which must not count against this one.
        self.navigate("about:blank")
        self.errors.clear()
        self.requests.clear()
        self.navigate(url)

    def navigate(self, url):
        self.evaluate("window.isEarlierPage = true")
        reply = self.call("Page.navigate", url=url)
        assert "errorText" not in reply, reply
        self.wait_for("!window.isEarlierPage && document.readyState == 'complete'")

    def box(self, selector):
        return self.evaluate(
            f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")

    def texts(self, selector):
        return self.evaluate(f"Array.from(document.querySelectorAll({json.dumps(selector)}),"
                             "element => element.textContent)")

    def text(self, selector):
        return self.texts(selector)[0]

    def reveal(self, selector):
        """Scrolls until the element is in sight, and returns its box."""
        self.evaluate(f"document.querySelector({json.dumps(selector)})"
                      ".scrollIntoView({block: 'nearest'})")
        return self.box(selector)

    def mouse(self, kind, x, y, held=None, **details):
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, modifiers=MODIFIERS[held],
                  **details)

    def drag(self, start, end):
        self.mouse("mouseMoved", *start)
        self.mouse("mousePressed", *start, button="left", clickCount=1)
        if end != start:
            self.mouse("mouseMoved", *end, button="left", buttons=1)
        self.mouse("mouseReleased", *end, button="left", clickCount=1)

    def click(self, selector):
        box = self.reveal(selector)
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.drag(middle, middle)

    def press(self, *keys):
        for key in keys:
            code = KEY_CODES.get(key, 0)
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code,
                      text={"Enter": "\r"}.get(key, key if len(key) == 1 else ""))
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=code)

    def prefer(self, color_scheme):
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": color_scheme}])

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


def browser_or_skip(profile_directory):
    """For a `with` statement."""
    if not find_chromium():
        pytest.skip("Chromium is not installed")
    return closing(Browser(profile_directory))
