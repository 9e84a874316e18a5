"""A process group that can be noted on disk and found again, even after its id was given to another."""

import contextlib
import os
import signal
import socket

import psutil
from pydantic import BaseModel

_GRACE_SECONDS = 10


class ProcessGroup(BaseModel, frozen=True):
    host: str
    leader: int
    started: float

    @classmethod
    def of(cls, leader: int) -> "ProcessGroup":
        return cls(host=socket.gethostname(), leader=leader, started=psutil.Process(leader).create_time())

    def alive(self) -> bool:
        if self.host != socket.gethostname():
            return False
        try:
            process = psutil.Process(self.leader)
            # Start times are counted from the boot time, which moves a little when the clock is set.
            return abs(process.create_time() - self.started) < 5 and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False

    def end(self) -> None:
        if not self.alive():
            return
        with contextlib.suppress(psutil.NoSuchProcess, ProcessLookupError):
            leader = psutil.Process(self.leader)
            members = [leader, *leader.children(recursive=True)]
            os.killpg(self.leader, signal.SIGTERM)
            for survivor in psutil.wait_procs(members, timeout=_GRACE_SECONDS)[1]:
                survivor.kill()
