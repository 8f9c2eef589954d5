"""SVG elements. Colours are attributes, so any viewer shows them, and a page can override them."""

from xml.etree.ElementTree import Element, SubElement, tostring

from ...core.escaping import visible

SANS = "Inter, system-ui, 'Segoe UI', Helvetica, Arial, sans-serif"
MONO = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace"
COLUMN = 0.605
"""The width of a monospaced character, per unit of font size."""

INK, MUTED, PAPER = "#1b2230", "#5d6779", "#ffffff"
BLUE, AMBER, TEAL, VIOLET, GREY, RED = (
    *("#3b76e1", "#c08411", "#0f9b8e"),
    *("#8b5fe0", "#7d8798", "#d5352f"),
)


def document(title: str, width: float, height: float) -> Element:
    size = {"width": f"{width:.0f}", "height": f"{height:.0f}"}
    root = Element("svg", size, xmlns="http://www.w3.org/2000/svg", role="group")
    root.attrib |= {"class": "picture", "viewBox": f"0 0 {width:.0f} {height:.0f}"}
    root.attrib |= {"font-family": SANS, "aria-label": visible(title)}
    add(root, "rect", class_="paper", width="100%", height="100%", fill=PAPER)
    return root


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    """`stroke_width` stands for `stroke-width`, and `class_` for `class`. None sets nothing."""
    made = SubElement(parent, tag)
    for name, value in attributes.items():
        if value is not None:
            written = f"{round(value, 2):g}" if isinstance(value, float) else visible(str(value))
            made.set(name.rstrip("_").replace("_", "-"), written)
    made.text = text and visible(text)
    return made


def ink(parent: Element, text: str, x: float, y: float, size: float, **more: object) -> None:
    add(parent, "text", text, x=x, y=y, font_size=size, class_="ink", fill=INK, **more)


def aside(parent: Element, text: str, x: float, y: float, size: float, **more: object) -> None:
    add(parent, "text", text, x=x, y=y, font_size=size, class_="aside", fill=MUTED, **more)


def written(root: Element) -> str:
    return tostring(root, encoding="unicode")
