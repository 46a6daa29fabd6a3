"""Running exported files, as their users would."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

needs_cc = pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
STRICT_C = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
# For each image of int32s on standard input: the prepared image, then the label, in hex.
_DRIVER = """
#include <stdio.h>
#include "%s"
int main(void) {
    int32_t given[HEIGHT * WIDTH];
    %s pixels[HEIGHT * WIDTH];
    uint8_t image[HEIGHT][WIDTH];
    while (fread(given, sizeof given, 1, stdin)) {
        for (int i = 0; i < HEIGHT * WIDTH; i++) pixels[i] = given[i];
        prepare(pixels, image);
        for (int i = 0; i < HEIGHT * WIDTH; i++) printf("%%02x", image[i / WIDTH][i %% WIDTH]);
        for (const char *c = pixrex_label(pixrex_predict(pixels)); *c; c++)
            printf("%%02x", *c & 255);
        puts("");
    }
}
"""
_SCRIPT = """
import json, runpy, sys
card = runpy.run_path(sys.argv[1])
print(json.dumps([(card["prepare"](each), card["predict"](each)) for each in json.load(sys.stdin)]))
"""


def run_python(path, images):
    """The prepared images and the labels, from a Python that sees no installed package."""
    command = [sys.executable, "-I", "-S", "-c", _SCRIPT, path]
    output = subprocess.check_output(command, input=json.dumps(images.tolist()), text=True)
    prepared, labels = zip(*json.loads(output), strict=True)
    return np.array(prepared), list(labels)


def run_c(path, images, *flags):
    """The prepared images and the labels, from the C as the system's compiler builds it."""
    pixel = "uint8_t" if "pixrex_predict(const uint8_t" in path.read_text() else "int32_t"
    driver, program = path.with_name("driver.c"), path.with_name("driver")
    driver.write_text(_DRIVER % (path.name, pixel))
    subprocess.run(["cc", *STRICT_C, *flags, driver, "-o", program], check=True)
    output = subprocess.check_output([program], input=images.astype(np.int32).tobytes())
    lines, size = [bytes.fromhex(line) for line in output.decode().splitlines()], images[0].size
    prepared = np.array([list(line[:size]) for line in lines]).reshape(images.shape)
    return prepared, [line[size:].decode() for line in lines]
