"""Sanitises rich content, so that it can run no script and load nothing.

Raw-text elements such as ``style`` are removed, and no attribute may hold ``<``. So a browser
finds only the tags listed here, and the content cannot affect how the rest of the page is parsed.
Styles may place things anywhere, since the page's style sheet confines each block to its frame.
"""

import re
from functools import partial

import nh3

from quests_store.page.markup import Undrawable, is_inline_image, is_link


def _names(names: str) -> set[str]:
    return set(names.split())


_HTML_TAGS = _names(
    "a abbr b bdi blockquote br caption cite code col colgroup dd del details dfn div dl dt em "
    "figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q rp rt ruby s samp "
    "small span strong sub summary sup table tbody td tfoot th thead time tr u ul var wbr "
    "article footer header meter progress section"
)
_SVG_TAGS = _names(
    "svg g defs title desc path rect circle ellipse line polyline polygon text tspan marker "
    "linearGradient radialGradient stop clipPath pattern filter feDropShadow"
)
_PAINT = _names(
    "color fill fill-opacity fill-rule opacity stroke stroke-width stroke-opacity stroke-dasharray "
    "stroke-dashoffset stroke-linecap stroke-linejoin stop-color stop-opacity font-family "
    "font-size font-style font-weight text-anchor dominant-baseline alignment-baseline "
    "letter-spacing paint-order clip-rule stroke-miterlimit vector-effect flood-color flood-opacity"
)
_GEOMETRY = _names(
    "id x y x1 y1 x2 y2 cx cy dx dy r rx ry d points width height viewBox preserveAspectRatio "
    "transform offset gradientUnits gradientTransform clip-path marker-start marker-mid marker-end "
    "markerWidth markerHeight markerUnits refX refY orient role aria-label patternUnits "
    "patternTransform pathLength filter stdDeviation"
)
_ATTRIBUTES = {
    "*": _names("title lang dir style"),
    "a": {"href"},
    "img": _names("src alt width height"),
    "ol": _names("start reversed"),
    "details": {"open"},
    "table": _names("width border cellpadding cellspacing"),
    **dict.fromkeys(("meter", "progress"), _names("value min max low high optimum")),
    **dict.fromkeys(("col", "colgroup"), _names("span width")),
    **dict.fromkeys(("td", "th"), _names("colspan rowspan align valign scope width")),
    **dict.fromkeys(_SVG_TAGS, _PAINT | _GEOMETRY),
}
# Each word admits the properties that start with it, as border does border-top-width.
_STYLES = _PAINT | _names(
    "align aspect background border bottom box caption clear column display flex float font gap "
    "grid height inset justify left line list margin max min object order outline overflow padding "
    "place position right row table text top transform vertical visibility white width word z "
    "filter marker rx ry"
)
_TAG_NAME = re.compile(r"</?\w+")
_WORD = re.compile(r"[a-z]+(?:-[a-z]+)*")

_LOCAL_REFERENCE = re.compile(r"""url\(\s*(["']?)#([\w-]+)\1\s*\)""")
# A backslash could spell url( in CSS escapes, and a variable could be one of the page's.
_REFERENCE = re.compile(r"\\|(url|src|image|image-set|var)\(", re.IGNORECASE)


def sanitise(content: str, scope: str) -> str:
    """``scope`` is prefixed to every id, so that ids cannot clash with the rest of the page."""
    markup = _clean(content, scope)
    # Some nestings are read another way the second time, and an end tag could then close the frame.
    if _TAG_NAME.findall(_clean(markup, scope)) != _TAG_NAME.findall(markup):
        raise Undrawable("its tags are wrongly nested")
    return markup


def _clean(content: str, scope: str) -> str:
    return nh3.clean(
        content,
        tags=_HTML_TAGS | _SVG_TAGS,
        clean_content_tags=_names("script style iframe noscript noembed noframes"),
        attributes=_ATTRIBUTES,
        attribute_filter=partial(_safe_attribute, scope),
        filter_style_properties=set(filter(_is_style, _WORD.findall(content))),
        url_schemes=_names("http https mailto data"),
    )


def _is_style(name: str) -> bool:
    return name in _STYLES or name.partition("-")[0] in _STYLES


def _safe_attribute(scope: str, _element: str, attribute: str, value: str) -> str | None:
    if attribute in ("href", "src"):
        url = value.strip()
        is_safe = is_link if attribute == "href" else is_inline_image
        return url.replace("<", "%3C") if is_safe(url) else None
    if "<" in value or _REFERENCE.search(_LOCAL_REFERENCE.sub("", value)):
        return None
    if attribute == "id":
        return f"{scope}-{value}"
    return _LOCAL_REFERENCE.sub(rf"url(#{scope}-\2)", value)
