"""What lasts in a position: pawns, squares, files and kings, and the plans that follow from them."""
