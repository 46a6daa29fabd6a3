"""The `pixrex` command on a real pseudo-terminal."""

import fcntl
import os
import re
import select
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress

ESCAPES = re.compile(r"\x1b\[[0-9;?<>=$ ]*[a-zA-Z]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)")
# Makes the terminal the controlling one, as a login does, so that closing it hangs up.
_LOGIN = "import os, runpy; os.login_tty(0); runpy.run_module('pixrex_app', run_name='__main__')"


class Terminal:
    def __init__(self, *arguments, size=(120, 40), **environment):
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES", "NO_COLOR")
        }
        colours = {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.output = b""
        self.began = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-c", _LOGIN, *map(str, arguments)],
            stdin=slave,
            env=inherited | colours | environment,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.hang_up()

    @property
    def text(self):
        """What has been written since the last key, without escape sequences."""
        return ESCAPES.sub("", self.output.decode(errors="replace"))

    def press(self, keys):
        self.listen(0)
        self.output, self.began = b"", time.monotonic()
        os.write(self.master, keys.encode())

    def expect(self, pattern, patience=90):
        """Wait for some text, and return the seconds since the last key, or since the start."""
        while not re.search(pattern, self.text):
            if time.monotonic() > self.began + patience or self._read(0.5) is None:
                raise TimeoutError(f"{pattern!r} did not appear in: {self.text[-2000:]}")
        return time.monotonic() - self.began

    def listen(self, seconds):
        """Take in the output for a while, and return its size in bytes."""
        size, end = 0, time.monotonic() + seconds
        while (read := self._read(max(0, end - time.monotonic()))) is not None:
            size += read
            if not read and time.monotonic() >= end:
                break
        return size

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
            self.master = None
        try:
            return self.process.wait(20)
        finally:
            self.process.kill()

    def _read(self, seconds):
        """The number of bytes that came; None once the program has ended."""
        if not select.select([self.master], [], [], seconds)[0]:
            return 0
        with suppress(OSError):
            self.output += (chunk := os.read(self.master, 2**18))
            return len(chunk) or None
        return None
