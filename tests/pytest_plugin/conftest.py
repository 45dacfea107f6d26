from tests.e2e.conftest import root, run_pytest

__all__ = ["root", "run_pytest"]
