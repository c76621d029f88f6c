import os
import signal
import subprocess

from tests.support.cli import COMMAND, eventually, watchbill
from watchbill.adapters import spool
from watchbill.cli import access
from watchbill.service import address


def test_a_spool_never_waits_and_counts_the_lines_that_it_drops(monkeypatch, caplog):
    monkeypatch.setattr(spool, "MAX_WAITING_BYTES", 200_000)
    reading, writing = os.pipe()
    with os.fdopen(reading) as reader, os.fdopen(writing, "w") as writer:
        stream = spool.Spool(writer)
        for _ in range(1_000):
            stream.write("x" * 999 + "\n")
        written = stream.write_surely("kept\n")
        assert not written.done()
        arrived = len(list(iter(reader.readline, "kept\n")))
        written.result(30)
    assert arrived + sum(record.fields["lines"] for record in caplog.records) == 1_000 > arrived


def test_a_service_whose_output_is_not_read_goes_on_and_one_that_is_suspended_is_reported(
    tmp_path, monkeypatch
):
    (tmp_path / "watchbill.toml").write_text('routines.loud = { on = "go", call = "loud:report" }')
    (tmp_path / "loud.py").write_text('async def report(): print("x" * 200_000, flush=True)')
    argv = [*COMMAND, "serve", "--port", "0", "--home", tmp_path]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        try:
            eventually(lambda: address.published(tmp_path))
            assert watchbill(tmp_path, "run", "loud").code == 0

            process.send_signal(signal.SIGSTOP)
            monkeypatch.setattr(access, "HEALTH_PATIENCE", 0.2)
            status = watchbill(tmp_path, "status")
            assert (status.code, "does not answer" in status.stderr) == (1, True)

            process.send_signal(signal.SIGCONT)
            process.terminate()
            assert process.wait(30) == 0
        finally:
            process.kill()
