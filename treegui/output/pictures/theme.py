"""The colours of paper and ink, light and dark."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Theme:
    ground: str
    card: str
    ink: str
    muted: str
    line: str
    accent: str
    caution: str
    tint: float = 1.0  # How strongly cards are shaded. Light ink needs a darker card than dark ink does.


LIGHT = Theme(
    ground="#FFFFFF",
    card="#FFFFFF",
    ink="#1B2430",
    muted="#566273",
    line="#C5CDD8",
    accent="#2456D6",
    caution="#8A4B00",
)
DARK = Theme(
    ground="#1C1F24",
    card="#262A31",
    ink="#ECEFF4",
    muted="#A9B3C1",
    line="#4A5361",
    accent="#7EA6FF",
    caution="#F2BC6B",
    tint=0.7,
)
