import pytest
from ane.backend import ON_MAC, Backend, relu


@pytest.fixture
def mac(milgate, tmp_path_factory, ane_lock):
    """Apple's compiler: the real one on a Mac, and the stand-in elsewhere."""
    return Backend(milgate, tmp_path_factory.mktemp("backend"))


@pytest.fixture
def device(mac):
    """The same, where there is a Neural Engine."""
    if ON_MAC and mac("compile", "-", stdin=relu()).returncode == 3:
        pytest.skip("this Mac has no Neural Engine")
    return mac


@pytest.fixture(params=["asan"])
def standin(request, optimised, tmp_path_factory):
    """For faults that only the stand-in gives on request. One build will do: the stricter."""
    sanitized = type(optimised)(optimised.build / request.param)
    return Backend(sanitized, tmp_path_factory.mktemp("backend")).or_skip_on_mac()


@pytest.fixture
def optimised_standin(optimised, tmp_path_factory):
    return Backend(optimised, tmp_path_factory.mktemp("backend")).or_skip_on_mac()
