"""The chess coach. Stockfish finds the moves, code finds the reasons, and a model may only reword them."""
