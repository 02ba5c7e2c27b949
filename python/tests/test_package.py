"""The installed command, the import, the stubs and the documentation's examples."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig

import numpy as np
import pytest
import twinbit
from support import COMMAND, PATIENCE, ROOT

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def test_the_command_is_installed():
    command = shutil.which("twinbit", path=sysconfig.get_path("scripts"))
    version = subprocess.check_output([command, "--version"], text=True)
    assert version == f"twinbit {twinbit.__version__}\n"


@pytest.mark.parametrize(("words", "status"), [(["info"], 1), (["--no-such-flag"], 2)])
def test_the_command_fails_as_the_program_does(words, status):
    done = subprocess.run([*COMMAND, *words], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (status, "")
    assert done.stderr.startswith("error: ")


@posix_only
def test_a_closed_pipe_ends_the_command_quietly(sample):
    twinbit.Collection(sample).update()
    reader, writer = os.pipe()
    os.close(reader)
    words = [*COMMAND, "search", "a boat", "--in", sample]
    done = subprocess.run(words, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@posix_only
def test_ctrl_c_ends_the_command_without_a_traceback():
    # Once the command has opened this pipe, it is past Python's start and inside Rust.
    os.mkfifo("model")
    np.save("rows.npy", np.eye(2))
    words = [*COMMAND, "encode", "model", "rows.npy", "-o", "codes.npy"]
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(words, stderr=subprocess.PIPE) as command, open("model", "wb"):
        signal.signal(signal.SIGINT, earlier)
        command.send_signal(signal.SIGINT)
        assert command.communicate(timeout=PATIENCE)[1] == b""
    assert command.returncode == -signal.SIGINT


def test_the_import_leaves_numpy_for_later():
    script = "import sys, twinbit; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_the_stubs_match_the_module():
    words = [sys.executable, "-m", "mypy.stubtest", "twinbit._native"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
@pytest.mark.filterwarnings("ignore::twinbit.TwinbitWarning")
def test_the_examples_run(page, sample):
    text = (ROOT / page).read_text(encoding="utf-8")
    examples = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert examples
    exec(compile("\n".join(examples), page, "exec"), {})  # noqa: S102


def test_cargo_run_and_cargo_install_have_only_one_program_to_choose():
    metadata = subprocess.check_output(
        ["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=ROOT
    )
    targets = (x for package in json.loads(metadata)["packages"] for x in package["targets"])
    assert [target["name"] for target in targets if "bin" in target["kind"]] == ["twinbit"]
