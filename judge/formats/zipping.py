"""Adding files to a zip. It gets no dates or owners, so the same files give the same bytes."""

import stat
import zipfile

from judge import data
from judge.model.program import Data


def add_member(archive: zipfile.ZipFile, name: str, content: Data, *, executable: bool) -> None:
    member = zipfile.ZipInfo(name.encode(errors="replace").decode())
    member.external_attr = (stat.S_IFREG | (0o755 if executable else 0o644)) << 16
    # The size tells zipfile whether the member needs Zip64.
    member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, data.size(content)
    with archive.open(member, "w") as sink:
        sink.writelines(data.chunks(content))
