"""Headless Chromium, driven over a pipe with its DevTools protocol. It can reach no host."""

import json
import subprocess

FLAGS = [
    "--headless",
    "--no-sandbox",  # It cannot start one as root, and it opens only the test's own files.
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1100,1400",
    "--remote-debugging-pipe",
]


class Browser:
    def __init__(self, profile):
        # Chromium reads commands from descriptor 3, and answers on 4.
        shell = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh"]
        self.process = subprocess.Popen(
            [*shell, *FLAGS, f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.events = []
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.communicate()

    def receive(self):
        message = bytearray()
        while (byte := self.process.stdout.read(1)) != b"\0":
            if not byte:
                raise EOFError("Chromium has exited")
            message += byte
        return json.loads(message)

    def call(self, method, **parameters):
        command = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (message := self.receive()):
            self.events.append(message)
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def seen(self, method):
        """The parameters of each such event since the page was opened."""
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, theme="light"):
        scheme = {"name": "prefers-color-scheme", "value": theme}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        self.await_load()

    def follow(self, selector):
        """Clicks a link to another page. A script that ran before that had loaded could fail."""
        self.events.clear()
        self.evaluate(f"!document.querySelector('{selector}').click()")
        self.await_load()

    def await_load(self):
        while not self.seen("Page.loadEventFired"):
            self.events.append(self.receive())

    def evaluate(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True)["result"][
            "value"
        ]

    def move_to(self, x, y):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
