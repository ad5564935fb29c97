"""Draw every method's boxes on one frame of the sample video: python benchmarks/contact_sheet.py"""

from itertools import islice
from pathlib import Path
from typing import get_args

import cv2
import numpy as np

import stream_text as st
from stream_text.choices import Method

ROOT = Path(__file__).parent.parent
FRAME, COLUMNS, TILE = 160, 3, (560, 315)


def tile(rgb, method):
    picture = st.draw(rgb, st.detect(rgb, color="rgb", method=method, read=False))
    small = cv2.resize(picture, TILE, interpolation=cv2.INTER_AREA)
    framed = cv2.copyMakeBorder(small, 32, 4, 4, 4, cv2.BORDER_CONSTANT, value=(255, 255, 255))
    return cv2.putText(framed, method, (6, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (0, 0, 0), 1, cv2.LINE_AA)


def main():
    results = st.Pipeline(read=False).open(ROOT / "samples/news.mp4")
    rgb = next(islice(results, FRAME, None)).frame.rgb()
    results.close()
    tiles = [tile(rgb, method) for method in get_args(Method)]
    tiles += [np.full_like(tiles[0], 255)] * (-len(tiles) % COLUMNS)
    sheet = np.vstack([np.hstack(tiles[start : start + COLUMNS]) for start in range(0, len(tiles), COLUMNS)])
    cv2.imwrite(str(ROOT / "docs/methods.jpg"), sheet[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 82])


if __name__ == "__main__":
    main()
