"""A real `dask scheduler` and its workers on loopback, for benchmarks and tests."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Even without a dashboard, Dask serves HTTP, by default on every interface.
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def wait_for(condition, what, timeout_s=240):
    deadline_s = time.monotonic() + timeout_s
    while not (found := condition()):
        if time.monotonic() > deadline_s:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.02)
    return found


class LoopbackCluster:
    """Each process has a folder of its own under `folder`, with its cache and its log."""

    def __init__(self, folder, *scheduler_options):
        self.folder = Path(folder)
        self.processes = {}
        described = self.folder / "scheduler.json"
        options = ("--port", "0", "--scheduler-file", described, *scheduler_options)
        self._start("scheduler", ["scheduler", *options], {"PYTHONPATH": ""})
        try:
            self._await_log("scheduler", "Scheduler at")
            wait_for(lambda: described.exists() and described.read_text().endswith("}"), described)
        except BaseException:
            self.close()
            raise
        self.address = json.loads(described.read_text())["address"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        for name in list(self.processes):
            self.kill(name)

    def add_workers(self, *names, threads=1, options=(), env=None, wrapper=()):
        """`wrapper` is a command that runs the worker's."""
        for name in names:
            own = ("--name", name, "--nthreads", threads, "--no-nanny")
            self._start(name, ["worker", self.address, *own, *options], env, wrapper)
        for name in names:
            self._await_log(name, "Registered to")

    def kill(self, name):
        process = self.processes.pop(name)
        process.kill()
        process.wait()

    def log(self, name):
        return (self.folder / name / "log").read_text(errors="replace")

    def _start(self, name, arguments, env=None, wrapper=()):
        (home := self.folder / name).mkdir(parents=True, exist_ok=True)
        own = {"JUDGE_CACHE_DIR": home / "cache", "TMPDIR": home, "PYTHONPATH": ROOT, **(env or {})}
        with (home / "log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [*map(str, (*wrapper, sys.executable, "-m", "dask", *arguments, *LOOPBACK))],
                cwd=home,
                env=os.environ | {key: str(value) for key, value in own.items()},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def _await_log(self, name, words):
        process = self.processes[name]
        wait_for(lambda: words in self.log(name) or process.poll() is not None, name)
        if process.poll() is not None:
            raise RuntimeError(f"{name} did not start:\n{self.log(name)}")
