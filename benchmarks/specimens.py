"""Receipts and screenshots drawn from a seed, each with a question and its answer."""

import random
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter, ImageFont

_SHOPS = ("Harbour Grocer", "Maple Hardware", "Corner Bakery", "Lantern Books", "Willow Pharmacy")
_GOODS = (
    "Oat milk",
    "Batteries",
    "Rye bread",
    "Notebook",
    "Olive oil",
    "Tape",
    "Lemons",
    "Candles",
    "Soap",
    "Rice",
)
_ROTATED_RIGHT = 6
"""EXIF's code for a picture that must be turned clockwise to be seen."""


@dataclass(frozen=True)
class Specimen:
    path: Path
    question: str
    answer: str


def draw_lines(
    lines: list[tuple[str, str]], width: int, size: int, paper: str = "white", ink: str = "black"
) -> Image.Image:
    """Each line has a part at the left, and one at the right."""
    picture, font = (
        Image.new("RGB", (width, size * (2 * len(lines) + 2)), paper),
        ImageFont.load_default(size),
    )
    pen = ImageDraw.Draw(picture)
    for number, (left, right) in enumerate(lines):
        pen.text((size, size * (2 * number + 1)), left, ink, font)
        pen.text((width - size, size * (2 * number + 1)), right, ink, font, anchor="ra")
    return picture


def save_sideways(picture: Image.Image, path: Path) -> None:
    """As a phone does: the pixels on their side, with a tag that says so."""
    tags = Image.Exif()
    tags[0x0112] = _ROTATED_RIGHT
    picture.rotate(90, expand=True).save(path, exif=tags, quality=75)


def receipt(folder: Path, number: int, chance: random.Random) -> Specimen:
    shop, prices = (
        chance.choice(_SHOPS),
        {each: chance.randint(80, 2400) for each in chance.sample(_GOODS, chance.randint(3, 6))},
    )
    net = sum(prices.values())
    total, paid, item = net + net // 10, (net * 11 // 10000 + 1) * 1000, chance.choice(list(prices))
    amounts = prices | {
        "Subtotal": net,
        "Tax 10%": net // 10,
        "TOTAL": total,
        "Cash": paid,
        "Change": paid - total,
    }
    money = {name: f"{cents / 100:.2f}" for name, cents in amounts.items()}
    lines = [
        (shop, ""),
        (f"{chance.randint(10, 28)} March 2026", f"Till {chance.randint(1, 9)}"),
        *money.items(),
        ("Thank you", ""),
    ]
    picture, photographed = draw_lines(lines, 520, 24, "#f6f3ea"), number % 2
    path = folder / f"receipt{number}.{'jpg' if photographed else 'png'}"
    if photographed:
        askew = picture.rotate(
            chance.uniform(-2.5, 2.5), Image.Resampling.BICUBIC, expand=True, fillcolor="#6b5a48"
        )
        save_sideways(askew.filter(ImageFilter.GaussianBlur(0.7)), path)
    else:
        picture.save(path)
    questions = (
        ("What is the total?", money["TOTAL"]),
        (f"How much did I pay for the {item.lower()}?", money[item]),
        ("Which shop is this from?", shop),
        ("How much change did I get?", money["Change"]),
        ("How much was the tax?", money["Tax 10%"]),
    )
    return Specimen(path, *questions[number % len(questions)])


def screenshot(folder: Path, number: int, chance: random.Random) -> Specimen:
    code, room, free = (
        f"E-{chance.randint(1000, 9999)}",
        str(chance.randint(100, 899)),
        f"{chance.uniform(10, 99):.1f}",
    )
    gate, port = f"B{chance.randint(10, 40)}", str(chance.randint(2000, 9000))
    lines, question, answer = (
        (
            [
                ("Backup failed", "x"),
                ("The drive could not be reached.", ""),
                (f"Error code {code}", ""),
                ("Retry", "Cancel"),
            ],
            "What error code is shown?",
            code,
        ),
        (
            [
                ("Calendar", "Today"),
                ("09:00 Stand-up", "Room 12"),
                ("11:30 Budget review", f"Room {room}"),
                ("15:00 Dentist", "High Street"),
            ],
            "Which room is the budget review in?",
            room,
        ),
        (
            [
                ("Storage", ""),
                ("Photos", "41.2 GB"),
                ("Apps", "18.9 GB"),
                ("Free", f"{free} GB"),
                ("System", "12.0 GB"),
            ],
            "How much space is free?",
            free,
        ),
        (
            [("Departures", "Gate"), ("Lisbon 14:05", "A3"), ("Oslo 14:20", gate), ("Vienna 14:45", "C7")],
            "Which gate is the Oslo flight?",
            gate,
        ),
        (
            [
                ("Network settings", ""),
                ("Proxy", "On"),
                ("Port", port),
                ("Timeout", "30 seconds"),
                ("Apply", "Close"),
            ],
            "What port is it set to?",
            port,
        ),
    )[number % 5]
    colours = ("#202124", "#e8eaed") if number % 2 else ("white", "#222222")
    draw_lines(lines, 640, 15, *colours).save(path := folder / f"screen{number}.png")
    return Specimen(path, question, answer)


def specimens(folder: Path, seed: int) -> list[Specimen]:
    chance = random.Random(seed)
    return [make(folder, number, chance) for number in range(5) for make in (receipt, screenshot)]
