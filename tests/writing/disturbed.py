"""Runs the judge, and brings a fault upon it at one of its steps.

Usage: disturbed.py FAULT STEP AMOUNT LOG ARGUMENT...

A step changes a file, takes a lock or starts a process. FAULT is a signal, which is sent AMOUNT
microseconds after the step begins; or `full`, which leaves AMOUNT bytes free on the small disk of
the current folder; or `none`, which lists the steps in LOG.
"""

import itertools
import os
import signal
import sys
import threading

from judge.cli.main import main

CHANGES = ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.chmod", "os.symlink")
OTHERS = ("fcntl.flock", "subprocess.Popen")
LARGEST_DISK_BYTES = 16 << 20

fault, step, amount, log = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4]
del sys.argv[1:5]
steps = itertools.count()
listing = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)


def fill():
    disk = os.statvfs(".")
    assert disk.f_blocks * disk.f_frsize <= LARGEST_DISK_BYTES
    filler = os.open("../filler", os.O_WRONLY | os.O_CREAT)
    os.write(filler, bytes(max(disk.f_bavail * disk.f_frsize - amount, 0)))


def hook(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if not (writes or event in CHANGES or event in OTHERS):
        return
    if fault == "none":
        os.write(listing, f"{event} {arguments[0]!a}\n".encode())
    elif next(steps) == step:
        os.write(listing, b"disturbed\n")
        if fault == "full":
            fill()
        elif amount:
            timer = threading.Timer(amount / 1e6, os.kill, (os.getpid(), getattr(signal, fault)))
            timer.daemon = True
            timer.start()
        else:
            os.kill(os.getpid(), getattr(signal, fault))


sys.addaudithook(hook)
main()
