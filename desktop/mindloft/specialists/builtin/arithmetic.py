"""Evaluating a sum. It is worked in fractions, and so exact, until a function such as a root makes it not."""

import ast
import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Any

from mindloft.core.errors import ToolError
from mindloft.core.phrases import Phrase

Number = Fraction | float

LONGEST_EXPRESSION = 2000
_MOST_DIGITS = 4000
_MOST_BITS = int(_MOST_DIGITS / math.log10(2))
_SHOWN_DIGITS = 12
_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "^": "**", "π": "pi", "²": "**2", "³": "**3"})
_GROUPED = re.compile(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d|,\d)")
_LISTING = re.compile(r"\b(min|max|sum|mean|average|gcd|lcm|round|log|comb|perm|pow)\(")
_CONSTANTS = {"pi": math.pi, "e": math.e}


def _whole(value: Number) -> int:
    if value != int(value):
        raise ToolError(f"{spell(value)} is not a whole number.")
    return int(value)


def _counted(value: Number) -> int:
    if value > _MOST_DIGITS:
        raise OverflowError
    return _whole(value)


def _root(value: Number) -> Number:
    exact = Fraction(value)
    root = Fraction(math.isqrt(exact.numerator), math.isqrt(exact.denominator))
    return root if root * root == exact else math.sqrt(value)


def _power(base: Number, exponent: Number) -> Number:
    if isinstance(base, Fraction) and exponent == int(exponent):
        if (_bits(base) - 1) * abs(int(exponent)) > _MOST_BITS:
            raise OverflowError
        return base ** int(exponent)
    return _root(base) if exponent == Fraction(1, 2) else math.pow(base, exponent)


def _round(value: Number, places: Number = Fraction(0)) -> Number:
    """Halves go away from zero, as taught at school."""
    scale = _power(Fraction(10), _whole(places) * Fraction(1))
    return math.floor(abs(Fraction(value)) * scale + Fraction(1, 2)) / scale * (-1 if value < 0 else 1)


def _mean(*values: Number) -> Number:
    return sum(values, Fraction(0)) / len(values)


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan", "exp", "log")},
    **{
        name: getattr(math, name) for name in ("log10", "log2", "floor", "ceil", "radians", "degrees", "cbrt")
    },
    "ln": math.log,
    "sqrt": _root,
    "pow": _power,
    "abs": abs,
    "round": _round,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": lambda *values: sum(values),
    "mean": _mean,
    "average": _mean,
    "factorial": lambda n: math.factorial(_counted(n)),
    "comb": lambda n, k: math.comb(_counted(n), _whole(k)),
    "perm": lambda n, k: math.perm(_counted(n), _whole(k)),
    "gcd": lambda *values: math.gcd(*map(_whole, values)),
    "lcm": lambda *values: math.lcm(*map(_whole, values)),
}


def evaluate(expression: str) -> Number:
    """Raises ToolError, and nothing else, for whatever cannot be worked out."""
    if len(expression) > LONGEST_EXPRESSION:
        raise ToolError(f"A sum can have at most {LONGEST_EXPRESSION:,} characters.")
    source = _as_python(expression)
    try:
        return _value(ast.parse(source, mode="eval").body, source)
    except ZeroDivisionError:
        raise ToolError(Phrase("That divides by zero.")) from None
    except OverflowError:
        raise ToolError(f"That is too large: the limit is {_MOST_DIGITS:,} digits.") from None
    except (SyntaxError, TypeError, RecursionError, MemoryError):
        raise ToolError(
            Phrase(
                "“{expression}” is not a sum. Use numbers, + - * / ^, brackets and functions.",
                expression=expression,
            )
        ) from None
    except (ValueError, ArithmeticError):
        raise ToolError(
            Phrase("“{expression}” has no value among the real numbers.", expression=expression)
        ) from None


def _as_python(expression: str) -> str:
    text = re.sub(r"[$€£¥]|\bmath\.|=\s*$", "", " ".join(expression.lower().split())).translate(_SIGNS)
    if not _LISTING.search(text):  # There, a comma separates values.
        text = _GROUPED.sub(lambda match: match[0].replace(",", ""), text)
    text = re.sub(r"(?<![\w.])0+(?=\d)", "", text)
    text = re.sub(r"(?<=[\d)]) ?x ?(?=[\d(])", "*", text)
    text = re.sub(r"^([\d.]+) ?([+-]) ?([\d.]+) ?%$", r"\1*(1\2\3/100)", text)
    text = re.sub(r"([\d.]+) ?%(?! ?[\d(])( of\b)?", lambda m: f"({m[1]}/100)" + "*" * bool(m[2]), text)
    text = re.sub(r"(\d+)!", r"factorial(\1)", text)
    text = re.sub(r"√ ?([\d.]+)", r"sqrt(\1)", text).replace("√", "sqrt").replace(" mod ", " % ")
    return re.sub(r"(\)|(?<![\w.])[\d.]+) ?(?=\(|pi\b)", r"\1*", text).strip()


def _value(node: ast.AST, source: str) -> Number:
    match node:
        case ast.Constant(value=int() | float()):
            written = Decimal(ast.get_source_segment(source, node) or "")
            if abs(written.adjusted()) > _MOST_DIGITS:
                raise OverflowError
            value: Any = Fraction(written)
        case ast.Name(id=name) if name in _CONSTANTS:
            value = _CONSTANTS[name]
        case ast.UnaryOp() if type(node.op) in _OPERATORS:
            value = _OPERATORS[type(node.op)](_value(node.operand, source))
        case ast.BinOp() if type(node.op) in _OPERATORS:
            value = _OPERATORS[type(node.op)](_value(node.left, source), _value(node.right, source))
        case ast.Call(func=ast.Name(id=name), keywords=[]) if name in _FUNCTIONS:
            given = [
                one for each in node.args for one in (each.elts if isinstance(each, ast.List) else [each])
            ]
            value = _FUNCTIONS[name](*(_value(each, source) for each in given))
        case _:
            raise SyntaxError
    number: Number = value if isinstance(value, float) else Fraction(value)
    if _bits(number) > _MOST_BITS if isinstance(number, Fraction) else not math.isfinite(number):
        raise OverflowError
    return number


def is_exact(value: Number) -> bool:
    """Whether ``spell`` gives every digit."""
    return isinstance(value, Fraction) and 10**30 % value.denominator == 0


def spell(value: Number, *, grouped: bool = False) -> str:
    with localcontext() as context:
        exact = Fraction(value)
        whole_digits = len(str(abs(int(exact)))) if isinstance(value, Fraction) else 0
        context.prec = _MOST_DIGITS + 40 if is_exact(value) else max(_SHOWN_DIGITS, whole_digits + 4)
        decimal = (Decimal(exact.numerator) / Decimal(exact.denominator)).normalize()
    far = not is_exact(value) and not -10 < decimal.adjusted() < max(21, whole_digits)
    return f"{decimal:e}" if far else f"{decimal:,f}" if grouped else f"{decimal:f}"
