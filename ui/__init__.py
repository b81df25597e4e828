"""HUD, overlays and mouse tools. The only folder that imports imgui."""
