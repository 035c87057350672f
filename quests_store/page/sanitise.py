"""Sanitises rich content, so that it can run no script and load nothing.

Raw-text elements such as ``style`` are removed, and no attribute may hold ``<``. So a browser
finds only the tags listed here, and the content cannot affect how the rest of the page is parsed.
"""

import re
from functools import partial

import nh3

from quests_store.page.markup import is_inline_image, is_link


def _names(names: str) -> set[str]:
    return set(names.split())


_HTML_TAGS = _names(
    "a abbr b bdi blockquote br caption cite code col colgroup dd del details dfn div dl dt em "
    "figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q rp rt ruby s samp "
    "small span strong sub summary sup table tbody td tfoot th thead time tr u ul var wbr"
)
_SVG_TAGS = _names(
    "svg g defs title desc path rect circle ellipse line polyline polygon text tspan marker "
    "linearGradient radialGradient stop clipPath"
)
_PAINT = _names(
    "color fill fill-opacity fill-rule opacity stroke stroke-width stroke-opacity stroke-dasharray "
    "stroke-dashoffset stroke-linecap stroke-linejoin stop-color stop-opacity font-family "
    "font-size font-style font-weight text-anchor dominant-baseline"
)
_GEOMETRY = _names(
    "id x y x1 y1 x2 y2 cx cy dx dy r rx ry d points width height viewBox preserveAspectRatio "
    "transform offset gradientUnits gradientTransform clip-path marker-start marker-mid marker-end "
    "markerWidth markerHeight markerUnits refX refY orient role aria-label"
)
_ATTRIBUTES = {
    "*": _names("title lang dir style"),
    "a": {"href"},
    "img": _names("src alt width height"),
    "ol": _names("start reversed"),
    "details": {"open"},
    **dict.fromkeys(("col", "colgroup"), _names("span")),
    **dict.fromkeys(("td", "th"), _names("colspan rowspan align scope")),
    **dict.fromkeys(_SVG_TAGS, _PAINT | _GEOMETRY),
}
_STYLES = _PAINT | _names("background-color text-align text-decoration vertical-align white-space")

_LOCAL_REFERENCE = re.compile(r"""url\(\s*(["']?)#([\w-]+)\1\s*\)""")
# A backslash could spell url( in CSS escapes.
_REFERENCE = re.compile(r"\\|(url|src|image|image-set)\(", re.IGNORECASE)


def sanitise(content: str, scope: str) -> str:
    """``scope`` is prefixed to every id, so that ids cannot clash with the rest of the page."""
    return nh3.clean(
        content,
        tags=_HTML_TAGS | _SVG_TAGS,
        clean_content_tags=_names("script style iframe noscript noembed noframes"),
        attributes=_ATTRIBUTES,
        attribute_filter=partial(_safe_attribute, scope),
        filter_style_properties=_STYLES,
        url_schemes=_names("http https mailto data"),
    )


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
