"""The test cluster has no accounting, so it cannot give the reasons of a QOS or an association itself."""

import pytest

from foam_agent.execution.slurm.scheduler import Listing
from foam_agent.settings.durations import slurm_seconds
from support.waiting import eventually

NEVER = (
    "QOSMinCpuNotSatisfied", "QOSMinGRES", "QOSMaxMemoryPerNode", "AssocMaxCpuPerNode", "DeadLine",
    "QOSMaxWallDurationPerJobLimit", "Reservation course was deleted", "launch failed requeued held",
    "Job's QOS not permitted to use this partition (usual allows long not short)",
)  # fmt: skip
IN_TIME = (
    "Priority", "Resources", "PartitionDown", "Reservation", "JobHeldUser", "QOSGrpCpuLimit",
    "AssocGrpCPURunMinutesLimit", "MaxCpuPerAccount", "ReqNodeNotAvail, Reserved for maintenance",
)  # fmt: skip


def pending(reason):
    return Listing("1", "PENDING", reason)


def test_reasons_that_never_pass_are_told_from_those_that_do():
    assert [reason for reason in (*NEVER, *IN_TIME) if pending(reason).hopeless] == list(NEVER)
    assert not any(pending(reason).starved for reason in IN_TIME)
    assert all(pending(reason).starved for reason in ("AssocGrpBillingMinutes", "QOSGrpCPUMinutesLimit"))


def test_a_limit_on_the_user_can_lift_only_while_another_job_runs(slurm):
    assert pending("QOSMaxCpuPerUserLimit").starved
    slurm.ask("sbatch", "--output=/dev/null", "--wrap=sleep 600")
    eventually(lambda: slurm.jobs("RUNNING"))
    assert not pending("QOSMaxCpuPerUserLimit").starved


@pytest.mark.parametrize(
    ("text", "seconds"),
    [*{
        "90": 5400, "2:30": 150, "1:02:03": 3723, "1-2": 93600, "1-0:01": 86460, "1-0:0:1": 86401,
        "0": None, "UNLIMITED": None,
    }.items()],
)  # fmt: skip
def test_a_time_limit_is_read_as_sbatch_reads_it(text, seconds):
    assert slurm_seconds(text) == seconds
