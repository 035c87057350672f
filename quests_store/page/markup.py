"""Helpers that put untrusted text into HTML safely."""

import re

_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&#34;", "'": "&#39;", "\0": "\ufffd"}
)
_LINK = re.compile(r"(https?://|mailto:)[^\x00-\x1f]+", re.IGNORECASE | re.ASCII)
_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|avif|svg\+xml)[;,]", re.IGNORECASE | re.ASCII)


class Undrawable(Exception):
    """Why a rich block would not look as it was meant to."""


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def tag(name: str, style: str, text: str) -> str:
    """Wrap the escaped text in a tag with the CSS class ``style``. Empty text gives nothing."""
    return f'<{name} class="{style}">{escape(text)}</{name}>' if text else ""


def is_link(url: str) -> bool:
    return bool(_LINK.fullmatch(url))


def is_inline_image(url: str) -> bool:
    return bool(_IMAGE.match(url))


def link(text: str, url: str) -> str:
    """A link if the address is safe to follow; otherwise the text, with the address beside it."""
    url = url.strip()
    if is_link(url):
        style = ' class="bare"' if text == url else ""  # Print adds the address to other links.
        return f'<a{style} href="{escape(url)}" rel="noopener noreferrer">{escape(text)}</a>'
    return f"<span>{escape(text)}</span>{tag('code', 'dim', url)}"
