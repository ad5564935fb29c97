"""From characters to lines, and from a line's strokes to glyphs and words."""
