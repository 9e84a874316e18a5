import pytest
from prefect.settings import PREFECT_API_AUTH_STRING, temporary_settings

from foam_agent.errors import FoamAgentError
from foam_agent.flows.connection import entry_flow

pytestmark = pytest.mark.usefixtures("prefect_server")


@entry_flow
def nothing():
    pass


def test_a_refused_login_is_named():
    with (
        temporary_settings({PREFECT_API_AUTH_STRING: "foam-agent:wrong"}),
        pytest.raises(FoamAgentError, match="refuses the login"),
    ):
        nothing()
