"""The user's text in chess games: their players, events and comments."""

from mindloft.store.holders import Eraser, Kind, Table, deleting, plain

ERASER = Eraser(
    tables=[
        Table(
            "chess_games",
            "'game:' || id",
            dict.fromkeys(("white", "black", "event", "source", "headers", "movetext"), plain),
            "id result date terms review",
        ),
        Table("chess_mistakes", wordless="game_id kind fen move best"),
        Table("chess_cards", wordless="fen moves themes"),
    ],
    kinds=[
        Kind(
            "game",
            "Chess game",
            "SELECT white || ' – ' || black FROM chess_games WHERE id = ?",
            deleting("DELETE FROM chess_games WHERE id = ?"),
        )
    ],
)
