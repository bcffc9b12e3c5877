"""The page in the system's Firefox, which Playwright cannot drive, through WebDriver BiDi."""

import itertools
import json
import os
import re
import shutil
import subprocess

import pytest
from websockets.sync.client import connect

PATIENCE = 60  # seconds: enough for a slow machine to compile
# The test needs only this machine, so whatever Firefox would fetch for itself stays unasked.
PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0}
FIND = """async (selector, text) => {
  for (;; await new Promise((wake) => setTimeout(wake, 20))) {
    const found = document.querySelector(selector);
    if (found?.textContent.includes(text)) return found;
  }
}"""


class Tab:
    def __init__(self, socket):
        self.socket, self.ids = socket, itertools.count()
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        answer = json.loads(self.socket.recv(PATIENCE))
        assert answer["type"] == "success", answer
        return answer["result"]

    def browse(self, command, **params):
        self.send(f"browsingContext.{command}", context=self.context, wait="complete", **params)

    def call(self, function, *texts):
        return self.send(
            "script.callFunction",
            functionDeclaration=function,
            arguments=[{"type": "string", "value": text} for text in texts],
            target={"context": self.context},
            awaitPromise=True,
        )["result"]

    def expect(self, selector, text=""):
        """Waits for an element that holds the text."""
        return self.call(FIND, selector, text)

    def click(self, selector):
        origin = {"type": "element", "element": self.expect(selector)}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        self.act("pointer", move, *({"type": f"pointer{to}", "button": 0} for to in ("Down", "Up")))

    def press(self, key):
        self.act("key", {"type": "keyDown", "value": key}, {"type": "keyUp", "value": key})

    def act(self, device, *actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])


@pytest.fixture
def tab(tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox on PATH, which .ci/run installs on Debian")
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items())
    (tmp_path / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
    environment = os.environ | {"HOME": str(tmp_path)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as firefox:
        try:
            port = next(found for line in firefox.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{port[0]}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            firefox.terminate()


def test_a_game_is_played_reviewed_and_reloaded(tab, address):
    tab.browse("navigate", url=f"{address}#moves=1212&first=human&second=fixed")
    tab.expect("#status-text", "Your move")
    tab.click(".target[value='1']")
    tab.expect("#last-move", "Yellow played column 4")
    tab.call("() => document.getElementById('seat-1').focus()")
    tab.press("h")
    tab.expect("#status-text", "Hint: play column 1")
    tab.press("1")
    tab.expect("#status-text", "You win!")
    tab.click("#mistakes .decisive")
    tab.expect("#ratings .best", "1 ★")
    tab.browse("reload")
    tab.expect("#review-summary", "Yellow lost the game at move 6.")
    tab.expect("#ratings .best", "1 ★")
    link = "#game=connect4&moves=1212141&first=human&second=fixed&at=5&analysis=1"
    assert tab.call("() => location.hash")["value"] == link
