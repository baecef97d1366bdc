# finds: copy_on_write Object#load_tiles
# line: "." *
# Workers stamp a byte into each row of the images that they inherited, and only read the fonts.
require_relative "../work"

def load_tiles = Array.new(30) { "." * 1_000_000 }

def load_fonts = Array.new(30) { "a" * 1_000_000 }

def stamp(tile, font) = 0.step(tile.size - 1, 2000) { tile.setbyte(_1, font.getbyte(_1)) && compute(1500) }

TILES = load_tiles
FONTS = load_fonts
2.times { fork { 2.times { TILES.zip(FONTS) { |tile, font| stamp(tile, font) } } } }
Process.waitall
