"""Small Office Open XML files, with the parts that readers insist on."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .formats import zipped

_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_HEAD = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_DRAWING = f'xmlns:a="{_SCHEMAS}/drawingml/2006/main"'
_SLIDES = f'{_DRAWING} xmlns:r="{_RELATIONS}" xmlns:p="{_SCHEMAS}/presentationml/2006/main"'
_ACCENTS = [*(f"accent{number}" for number in range(1, 7)), "hlink", "folHlink"]


class _Part(NamedTuple):
    type: str
    xml: str
    related: Sequence[str] = ()
    """The parts that it calls rId1, rId2 and so on."""


def document(*paragraphs: str) -> bytes:
    body = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs)
    space = f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"'
    xml = f"<w:document {space}><w:body>{body}<w:sectPr/></w:body></w:document>"
    return _package({"word/document.xml": _Part("wordprocessingml.document.main", xml)})


def workbook(rows: Sequence[Sequence[str]]) -> bytes:
    def cell(place: str, text: str) -> str:
        if text.replace(".", "", 1).isdigit():
            return f'<c r="{place}"><v>{text}</v></c>'
        return f'<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>'

    data = ""
    for number, row in enumerate(rows, 1):
        cells = "".join(cell(f"{chr(65 + at)}{number}", text) for at, text in enumerate(row))
        data += f'<row r="{number}">{cells}</row>'
    space = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_RELATIONS}"'
    sheets = '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets>'
    book, sheet = f"<workbook {space}>{sheets}</workbook>", "xl/worksheets/sheet1.xml"
    table = f"<worksheet {space}><sheetData>{data}</sheetData></worksheet>"
    return _package(
        {
            "xl/workbook.xml": _Part("spreadsheetml.sheet.main", book, [sheet]),
            sheet: _Part("spreadsheetml.worksheet", table),
        }
    )


def presentation(title: str) -> bytes:
    slide, theme = "ppt/slides/slide1.xml", "ppt/theme/theme1.xml"
    master, layout = "ppt/slideMasters/slideMaster1.xml", "ppt/slideLayouts/slideLayout1.xml"
    shapes = (
        '<p:cSld><p:spTree><p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/>'
        '</p:nvGrpSpPr><p:grpSpPr/><p:sp><p:nvSpPr><p:cNvPr id="2" name="Title"/><p:cNvSpPr/>'
        '<p:nvPr><p:ph type="title"/></p:nvPr></p:nvSpPr><p:spPr><a:xfrm><a:off x="0" y="0"/>'
        '<a:ext cx="9144000" cy="1143000"/></a:xfrm></p:spPr><p:txBody><a:bodyPr/>'
        f"<a:p><a:r><a:t>{title}</a:t></a:r></a:p></p:txBody></p:sp></p:spTree></p:cSld>"
    )
    deck = (
        '<p:sldMasterIdLst><p:sldMasterId id="2147483648" r:id="rId1"/></p:sldMasterIdLst>'
        '<p:sldIdLst><p:sldId id="256" r:id="rId2"/></p:sldIdLst>'
        '<p:sldSz cx="9144000" cy="6858000"/><p:notesSz cx="6858000" cy="9144000"/>'
    )
    accents = " ".join(f'{name}="{name}"' for name in _ACCENTS)
    mastered = (
        f'{shapes}<p:clrMap bg1="lt1" tx1="dk1" bg2="lt2" tx2="dk2" {accents}/>'
        '<p:sldLayoutIdLst><p:sldLayoutId id="2147483649" r:id="rId1"/></p:sldLayoutIdLst>'
    )

    def part(type_: str, tag: str, body: str, *related: str) -> _Part:
        return _Part(f"presentationml.{type_}", f"<p:{tag} {_SLIDES}>{body}</p:{tag}>", related)

    return _package(
        {
            "ppt/presentation.xml": part("presentation.main", "presentation", deck, master, slide),
            slide: part("slide", "sld", shapes, layout),
            layout: part("slideLayout", "sldLayout", shapes, master),
            master: part("slideMaster", "sldMaster", mastered, layout, theme),
            theme: _Part("theme", _theme()),
        }
    )


def _theme() -> str:
    colours = "".join(
        f'<a:{name}><a:srgbClr val="{"FFFFFF" if name[:2] == "lt" else "203864"}"/></a:{name}>'
        for name in ("dk1", "lt1", "dk2", "lt2", *_ACCENTS)
    )
    fonts = '<a:latin typeface="Arial"/><a:ea typeface=""/><a:cs typeface=""/>'
    fills = '<a:solidFill><a:schemeClr val="phClr"/></a:solidFill>' * 3
    effects = "<a:effectStyle><a:effectLst/></a:effectStyle>" * 3
    return (
        f'<a:theme {_DRAWING}><a:themeElements><a:clrScheme name="Plain">{colours}</a:clrScheme>'
        f'<a:fontScheme name="Plain"><a:majorFont>{fonts}</a:majorFont>'
        f"<a:minorFont>{fonts}</a:minorFont></a:fontScheme><a:fmtScheme>"
        f"<a:fillStyleLst>{fills}</a:fillStyleLst><a:lnStyleLst>{'<a:ln/>' * 3}</a:lnStyleLst>"
        f"<a:effectStyleLst>{effects}</a:effectStyleLst>"
        f"<a:bgFillStyleLst>{fills}</a:bgFillStyleLst></a:fmtScheme></a:themeElements></a:theme>"
    )


def _package(parts: Mapping[str, _Part]) -> bytes:
    """The first part is the main one."""
    types = (
        '<Default Extension="xml" ContentType="application/xml"/><Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    )
    members = {"_rels/.rels": _relations([("officeDocument", next(iter(parts)))])}
    for path, part in parts.items():
        type_ = f"application/vnd.openxmlformats-officedocument.{part.type}+xml"
        types += f'<Override PartName="/{path}" ContentType="{type_}"/>'
        members[path] = part.xml
        folder, name = posixpath.split(path)
        members[f"{folder}/_rels/{name}.rels"] = _relations(
            [(parts[p].type.split(".")[-1], posixpath.relpath(p, folder)) for p in part.related]
        )
    listed = f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">{types}</Types>'
    members = {"[Content_Types].xml": listed} | members
    return zipped({path: _HEAD + xml for path, xml in members.items()})


def _relations(related: Sequence[tuple[str, str]]) -> str:
    each = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{type_}" Target="{target}"/>'
        for number, (type_, target) in enumerate(related, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{each}</Relationships>'
