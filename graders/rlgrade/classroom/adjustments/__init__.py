"""Points that staff add or take off."""
