"""A PostgreSQL of the tests' own, on loopback."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.ports import free_port


class PostgreSQL:
    def __enter__(self):
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self._programs = Path(initdb).resolve().parent
        self._user = "postgres" if os.geteuid() == 0 else None  # it will not run as root
        self._directory = tempfile.mkdtemp(prefix="judgeport-postgresql-")
        self._names = (f"store{number}" for number in itertools.count())
        if self._user:
            shutil.chown(self._directory, self._user)
        self.port = free_port()
        self._run("initdb", "--username=judgeport", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._directory)

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata", self._directory, *arguments]
        subprocess.run(command, check=True, user=self._user, cwd="/", stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self._directory}"
        self._run("pg_ctl", "start", "--timeout=300", "--log", f"{self._directory}/log", "--options", options)

    def log(self):
        return Path(self._directory, "log").read_text()

    def crash(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    @contextmanager
    def stalled(self):
        """Its processes are there, and answer nothing."""
        parent = int(Path(self._directory, "postmaster.pid").read_text().split()[0])
        os.kill(parent, signal.SIGSTOP)
        processes = [parent, *map(int, subprocess.check_output(["pgrep", "-P", str(parent)]).split())]
        try:
            for process in processes:
                os.kill(process, signal.SIGSTOP)
            yield
        finally:
            for process in reversed(processes):
                os.kill(process, signal.SIGCONT)

    def new_database(self):
        name, base = next(self._names), f"postgresql://judgeport@127.0.0.1:{self.port}"
        with psycopg.connect(f"{base}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{base}/{name}"
