"""The two themes."""

from typing import Any

from textual.app import App
from textual.theme import Theme


def _variables(accent: str, cursor: str, muted: str, edge: str) -> dict[str, str]:
    return {
        "text-muted": muted,
        "border": accent,
        "border-blurred": edge,
        "block-cursor-background": cursor,
        "footer-key-foreground": accent,
        "footer-description-foreground": muted,
        "footer-background": "transparent",
        "scrollbar": edge,
    }


DARK = Theme(
    "memdeck-dark",
    primary="#7ec8d8",
    secondary="#b4a0f0",
    accent="#f2b866",
    success="#93d19a",
    warning="#f2b866",
    error="#f08a8a",
    foreground="#dde1ec",
    background="#14161f",
    surface="#1c1f2b",
    panel="#262a3a",
    variables=_variables("#7ec8d8", "#2f4058", "#8f97b0", "#383e54"),
)
LIGHT = Theme(
    "memdeck-light",
    primary="#17697d",
    secondary="#6444b5",
    accent="#a35600",
    success="#2a7439",
    warning="#a35600",
    error="#b32d2d",
    foreground="#262a36",
    background="#faf8f3",
    surface="#f0ede4",
    panel="#e6e2d6",
    dark=False,
    variables=_variables("#17697d", "#cde4e8", "#666b7a", "#cbc6b8"),
)


def dress(app: App[Any], settings: dict[str, Any]) -> None:
    """Gives the app the remembered theme, which may also be any of Textual's own."""
    app.register_theme(DARK)
    app.register_theme(LIGHT)
    remembered = str(settings.get("theme"))
    app.theme = remembered if remembered in app.available_themes else DARK.name
