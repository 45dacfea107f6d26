from tests.report.conftest import report_of

__all__ = ["report_of"]
