"""The samples file: gzip CSV with a row for each reading of a GPU or the host. Unknown is an empty cell."""

import os
import re
import time
import zlib
from typing import List, Mapping, Optional

from ..gpus.driver import Reading

HOST = "host"
PORT = "port:"  # and its name, as the device of an InfiniBand or RoCE port
# The last column. A row that fills it has only a time besides, and is no sample.
HEALTH = "health"
# The driver may tell of an Xid only after the program has died of it.
LATE_XID_S = 1.0
KEY_COLUMNS = ("node", "device", "index")
# Each value column with the decimals it keeps.
DECIMALS = {
    "time": 3,
    "interval_s": 3,
    "utilization_pct": 1,
    "memory_utilization_pct": 1,
    "memory_used_mib": 0,
    "memory_total_mib": 0,
    "power_w": 2,
    "energy_j": 3,
    "temperature_c": 1,
    "clock_mhz": 0,
    "memory_clock_mhz": 0,
    "throttle_mask": 0,
    "ecc_corrected": 0,
    "ecc_uncorrected": 0,
    "fault": 0,
    "busy_cpu_cores": 2,
    "own_cpu_cores": 2,
    "foreign_cpu_cores": 2,
    "stolen_cpu_cores": 2,
    "own_memory_mib": 0,
    "foreign_memory_mib": 0,
    "metered_by": 0,  # where GPUs share a card's sensor, the index of the one that has its power and energy
    "stack_cpu_cores": 2,  # of the foreign ones, those of the embedded stack
}
HEADER = ",".join((*KEY_COLUMNS, *DECIMALS, HEALTH)) + "\n"
FILES = "samples-*.csv.gz"

_FORMATS = [(name, "%.{}f".format(decimals)) for name, decimals in DECIMALS.items()]
_GZIP = 16 + zlib.MAX_WBITS


def plain_name(name: str) -> str:
    """A name that is safe in a CSV cell with no quoting, and that no spreadsheet takes for a formula."""
    return re.sub(r"^-|[^A-Za-z0-9_.:/@-]|^@", "_", name)[:200]


def health_cell(values: Mapping[str, Optional[float]]) -> str:
    """Such as `pcie_replays=3 remapped_rows=0`, or `-` if nothing is known."""
    known = ((name, "%.3f" % value) for name, value in sorted(values.items()) if value is not None)
    return " ".join("{}={}".format(name, text.rstrip("0").rstrip(".")) for name, text in known) or "-"


class Writer:
    """Each life of a sampler has a file of its own, so that a cut-off end spoils nothing after it."""

    def __init__(self, folder: str) -> None:
        name = FILES.replace("*", "{}-{}".format(int(time.time() * 1000), os.getpid()))
        self._file = os.open(os.path.join(folder, name), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
        self._compressor = zlib.compressobj(3, zlib.DEFLATED, _GZIP)
        self._node = plain_name(os.uname().nodename)
        self._lines: List[str] = [HEADER]
        self._unwritten = b""

    def add(self, device: str, index: object, reading: Reading, health: str = "") -> None:
        cells = ["" if reading.get(name) is None else form % reading[name] for name, form in _FORMATS]
        self._lines.append("{},{},{},{},{}\n".format(self._node, device, index, ",".join(cells), health))

    def flush(self, mode: int = zlib.Z_SYNC_FLUSH) -> None:
        """On a full disk the rows are dropped, which leaves a gap, and writing goes on when there is room."""
        lines, self._lines = self._lines, []
        if self._write():
            self._unwritten = self._compressor.compress("".join(lines).encode("ascii"))
            self._unwritten += self._compressor.flush(mode)
            self._write()

    def _write(self) -> bool:
        try:
            while self._unwritten:
                self._unwritten = self._unwritten[os.write(self._file, self._unwritten) :]
        except OSError:
            return False
        return True

    def close(self) -> None:
        self.flush(zlib.Z_FINISH)
        os.close(self._file)
