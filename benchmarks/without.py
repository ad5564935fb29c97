"""`stream-text` with some of its parts taken out.

python benchmarks/without.py PART[,PART] detect ...
"""

import sys

from stream_text.cli import main, options

options.limit_library_threads()

from stream_text.detectors.tracer import ErTracer  # noqa: E402
from stream_text.detectors.wavelet import WaveletDetector  # noqa: E402
from stream_text.gating import confidence_map  # noqa: E402
from stream_text.pipeline.search import Search  # noqa: E402
from stream_text.reading.quick_reader import NO_GLANCE, QuickReader  # noqa: E402
from stream_text.tracking import schedule  # noqa: E402
from stream_text.tracking.follower import Follower  # noqa: E402

# The functions of each part, and what they answer in its absence.
PARTS = {
    "nothing": [],
    "measures": [(Search, "passes_measures", True)],
    "wavelet": [(WaveletDetector, "trace", None), (confidence_map, "small_print", [])],
    "er": [(ErTracer, "trace", None)],
    "quick-reader": [(QuickReader, "__call__", NO_GLANCE)],
    "patience": [(schedule, "has_new_strokes", True), (Follower, "leap", False)],
}

if __name__ == "__main__":
    for part in sys.argv.pop(1).split(","):
        for owner, name, answer in PARTS[part]:
            setattr(owner, name, lambda *_, answer=answer: answer)
    main()
