"""A real Slurm cluster of one node, on loopback, with no accounting."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support.waiting import eventually

_CONFIGURATION = """\
ClusterName=tests
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=1000
# Memory is polled, since cgroups are not ours to use here.
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=task=1
JobAcctGatherParams=OverMemoryKill
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=2
MinJobAge=3600
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000 Features=fast,wide
PartitionName=usual Nodes=ALL Default=YES MaxTime=INFINITE
PartitionName=brief Nodes=ALL MaxTime=5
"""
_PATH = f"{os.environ['PATH']}:/usr/sbin"


class SlurmNode:
    def __init__(self, folder):
        self.folder, self.configuration = folder, folder / "slurm.conf"
        self.host = socket.gethostname().partition(".")[0]
        self.daemons = {}

    @classmethod
    @contextmanager
    def running(cls):
        # munged wants a short path that everybody may enter, which pytest's folders are not.
        node = cls(Path(tempfile.mkdtemp(prefix="slurm-")))
        try:
            node._boot()
            yield node
        finally:
            for name in reversed(list(node.daemons)):
                node.stop(name)
            shutil.rmtree(node.folder)

    def _boot(self):
        assert socket.gethostbyname(self.host).startswith("127."), "the daemons bind to the host's address"
        folder = self.folder
        folder.chmod(0o755)
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
            ports = [one.getsockname()[1], other.getsockname()[1]]
        self.configuration.write_text(
            _CONFIGURATION.format(host=self.host, ports=ports, user=getpass.getuser(), folder=folder)
        )
        for name in ("state", "spool"):
            (folder / name).mkdir()
        self.ask("mungekey", "--create", f"--keyfile={folder}/munge.key")
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        self.start("munged", "--foreground", f"--socket={folder}/munge.socket", *files)
        eventually((folder / "munge.socket").exists)
        self.start("slurmctld", "-D")
        self.start("slurmd", "-D")
        eventually(self._is_idle)

    def start(self, *command):
        with (self.folder / f"{command[0]}.log").open("ab") as log:
            self.daemons[command[0]] = subprocess.Popen(
                command, env=self._environment, stdout=log, stderr=log
            )

    def stop(self, name):
        self.daemons[name].terminate()
        self.daemons[name].wait(120)

    def ask(self, *command):
        return subprocess.run(command, env=self._environment, capture_output=True, text=True).stdout

    def jobs(self, states="all"):
        """The state of each job, by its id."""
        listed = self.ask("squeue", "--noheader", f"--states={states}", "--format=%i %T")
        return dict(line.split() for line in listed.splitlines())

    def close_partition(self):
        """Jobs then wait, at no cost, for as long as a test likes."""
        self.ask("scontrol", "update", "PartitionName=usual", "State=DOWN")

    def open_partition(self):
        self.ask("scontrol", "update", "PartitionName=usual", "State=UP")

    def reset(self):
        self.ask("scancel", f"--user={os.getuid()}")
        self.ask("scontrol", "update", f"NodeName={self.host}", "State=RESUME")
        self.open_partition()
        eventually(self._is_idle)

    def _is_idle(self):
        assert all(daemon.poll() is None for daemon in self.daemons.values()), self._logs()
        return set(self.ask("sinfo", "--noheader", "--format=%T").split()) == {"idle"}

    def _logs(self):
        return "\n".join(log.read_text()[-2000:] for log in self.folder.glob("*.log"))

    @property
    def _environment(self):
        return {"PATH": _PATH, "SLURM_CONF": str(self.configuration)}
