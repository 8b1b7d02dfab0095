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


LIGHT = Theme("#FFFFFF", "#FFFFFF", "#1B2430", "#566273", "#C5CDD8", "#2456D6", "#8A4B00")
DARK = Theme("#1C1F24", "#262A31", "#ECEFF4", "#A9B3C1", "#4A5361", "#7EA6FF", "#F2BC6B")
