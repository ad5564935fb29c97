"""The page for proofreading: one file, with no script, that loads nothing."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from stream_text.captioning.choosing import Captions
from stream_text.captioning.formats import stamp


def review_page(name: str, captions: Captions) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters |= {"stamp": stamp, "address": lambda jpeg: f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"}
    numbered = list(enumerate(captions, 1))
    return templates.get_template("review.html").render(
        name=name,
        doubtful=sorted((entry for entry in numbered if entry[1].is_doubtful), key=lambda entry: entry[1].confidence),
        sure=[entry for entry in numbered if not entry[1].is_doubtful],
        left_out=sorted(captions.left_out, key=lambda cue: cue.role),
        outside=captions.outside,
    )
