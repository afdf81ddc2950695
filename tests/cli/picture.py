"""Reads the frames back out of a standalone SVG, or out of the static graph in a report."""

import re
from dataclasses import dataclass
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"


@dataclass
class Frame:
    tooltip: str
    label: str
    x: float
    y: float
    width: float
    height: float
    paint: dict

    @property
    def name(self):
        return self.tooltip.split("\n")[0].rpartition(" (")[0]


class Picture:
    """Parsing fails unless the graph is well-formed XML."""

    def __init__(self, text):
        if not text.startswith("<?xml"):
            text = re.search(r"<svg width.*?</svg>", text, re.S)[0].replace("<svg", f'<svg xmlns="{SVG[1:-1]}"', 1)
        self.root = ElementTree.fromstring(text.encode())
        self.frames = [read_frame(group) for group in self.root.iter(SVG + "g") if group.find(SVG + "rect") is not None]
        self.words = " ".join("".join(element.itertext()) for element in self.root.iter(SVG + "text"))

    def __getitem__(self, name):
        (frame,) = [frame for frame in self.frames if frame.name == name]
        return frame

    def rows(self):
        """The names in each row, starting at the root's."""
        heights = sorted({frame.y for frame in self.frames}, key=lambda y: abs(y - self.frames[0].y))
        in_order = sorted(self.frames, key=lambda frame: frame.x)
        return [[frame.name for frame in in_order if frame.y == y] for y in heights]


def read_frame(group):
    rect = group.find(SVG + "rect").attrib
    box = [float(rect[name]) for name in ("x", "y", "width", "height")]
    return Frame(group.findtext(SVG + "title"), group.findtext(SVG + "text", ""), *box, rect)


def static_part(page):
    return page[page.index('<div id="static">'):page.index('<script type="application/octet-stream" id="profile">')]
