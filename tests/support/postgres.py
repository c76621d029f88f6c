"""A real PostgreSQL on loopback, from PATH."""

import base64
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

import psycopg
import pytest

from tests.support.cli import eventually
from watchbill.fleet import guarding, keys, rekeying, upgrading
from watchbill.fleet.database import VARIABLE, Database
from watchbill.fleet.settings import Settings

PASSWORD = "the-databases-password"
KEY = base64.b64encode(b"The key of the fleets of a test.").decode()
_USER = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def _serve(command, folder, url):
    with (folder / "log").open("a") as log:
        process = subprocess.Popen(command, cwd=folder, user=_USER, stderr=log)

    def answers():
        assert process.poll() is None, (folder / "log").read_text()
        try:
            return psycopg.connect(url).close() is None
        except psycopg.OperationalError:
            return False

    eventually(answers)
    return process


class Postgres:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"postgresql://fleet:{PASSWORD}@127.0.0.1:{self.port}/postgres"

    def start(self):
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self.process = _serve(["postgres", *options], self.folder, self.url)

    def crash(self):
        """No checkpoint and no goodbye: the next start recovers from the log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    @contextmanager
    def database(self, url=None):
        """Also names this server in the environment, with a key, and lets homes reach 127.0.0.1."""
        variables = {VARIABLE: url or self.url, keys.VARIABLE: KEY, guarding.VARIABLE: "127.0.0.1"}
        with patch.dict(os.environ, variables), closing(Database(4)) as database:
            upgrading.prepare(database)
            yield database

    def new_database(self):
        """The address of an empty one."""
        name = f"d{uuid4().hex}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url.removesuffix("postgres") + name

    @contextmanager
    def behind_pgbouncer(self, url):
        """That database's address through a real PgBouncer, which takes turns among its connections."""
        if not (program := shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")):
            pytest.skip("pgbouncer is not on PATH")
        port = free_port()
        (self.folder / "users").write_text(f'"fleet" "{PASSWORD}"\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\npool_mode = transaction\n"
            "default_pool_size = 2\nserver_round_robin = 1\nserver_login_retry = 1\n"
        )
        pooled = url.replace(f":{self.port}/", f":{port}/")
        process = _serve([program, "pgbouncer.ini"], self.folder, pooled)
        try:
            yield pooled
        finally:
            process.kill()
            process.wait()


@contextmanager
def postgres():
    if not shutil.which("initdb"):
        pytest.skip("PostgreSQL's initdb is not on PATH")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "password").write_text(PASSWORD)
        if _USER:
            shutil.chown(folder, _USER)
        options = ["-U", "fleet", "--pwfile=password", "--auth=scram-sha-256", "--no-sync", "--no-locale"]
        subprocess.run(["initdb", "data", *options], cwd=folder, user=_USER, capture_output=True, check=True)
        server = Postgres(folder)
        try:
            server.start()
            yield server
        finally:
            server.crash()


def bare_home(database, config="", secrets=None, *, trusted=False, folder=""):
    """A home's id. It has no workflow, and its config was never checked."""
    id, settings = uuid4(), Settings(config, secrets or {}, trusted, str(folder))
    key = rekeying.current_key(database, keys.Keys())
    database.query(
        "INSERT INTO watchbill.homes (id, name, key_id, sealed, format) "
        "VALUES (%(id)s, %(name)s, %(key)s, %(sealed)s, 1)",
        id=id,
        name=id.hex,
        key=key,
        sealed=settings.sealed(key, id),
    )
    return id
