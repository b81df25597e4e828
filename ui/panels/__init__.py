"""The HUD: its bars, its side panel and the cards that float over the picture."""
