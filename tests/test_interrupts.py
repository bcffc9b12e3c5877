import subprocess
import sys

SCRIPT = """
import signal, time
from inarow.support.errors import heed_ctrl_c

class Finalised:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

heed_ctrl_c()
Finalised()
time.sleep(20)
print("went on")
"""


def test_ctrl_c_during_a_finaliser_still_ends_the_command_quietly():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (-2, "", "")
